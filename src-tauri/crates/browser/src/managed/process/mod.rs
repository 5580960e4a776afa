//! A Chrome process that cannot outlive this one.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::{
    io,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use sctl_api::{Error, Result, text};
use tempfile::TempDir;
use tokio::{
    io::AsyncReadExt,
    process::{Child, ChildStderr},
    task::JoinHandle,
    time::timeout,
};

pub use self::os::kill_tree;
use super::{find, switches, unavailable};
use crate::direct::Channel;

pub const PROFILE_PREFIX: &str = "sctl-profile-";
const KEPT_STDERR: usize = 2048;

pub struct Chrome {
    /// Dropped first, which ends Chrome and all that it started.
    tether: os::Tether,
    child: Child,
    program: PathBuf,
    profile: TempDir,
    last_words: JoinHandle<String>,
}

impl Chrome {
    pub fn launch(headed: bool) -> Result<(Channel, Self)> {
        let program = find::program()?;
        Self::spawn(&program, headed).map_err(|cause| {
            let (program, folder) = (program.display(), std::env::temp_dir());
            unavailable(format!("{program} could not be started with a profile in {}: {cause}", folder.display()))
        })
    }

    pub fn pid(&self) -> Option<u32> {
        self.child.id()
    }

    pub fn profile(&self) -> &Path {
        self.profile.path()
    }

    /// Nothing in the profile is kept, so Chrome is not given the time to save it.
    pub async fn end(mut self) {
        self.tether.cut().await;
        let _ = self.child.wait().await;
    }

    /// Why it ended before it answered.
    pub async fn failure(&mut self) -> Error {
        let said = timeout(Duration::from_secs(1), &mut self.last_words).await.ok().and_then(Result::ok);
        let said = said.unwrap_or_default();
        let remedy = if said.contains("sandbox") {
            "Where the system forbids its sandbox, as many containers do, set SCTL_CHROME_ARGS=--no-sandbox"
        } else if said.contains("DISPLAY") {
            "With no display, leave out --headed and set SCTL_HEADED=0"
        } else {
            "Check that it runs by itself, or set SCTL_CHROME to another Chrome, Chromium or Edge"
        };
        let lines: Vec<_> = said.lines().filter(|line| !line.trim().is_empty()).collect();
        let said = text::label(&lines[lines.len().saturating_sub(3)..].join(" "), 600);
        unavailable(format!("{} ended as it started. {remedy}. It said: {said}", self.program.display()))
    }

    fn spawn(program: &Path, headed: bool) -> io::Result<(Channel, Self)> {
        let profile = tempfile::Builder::new().prefix(PROFILE_PREFIX).tempdir()?;
        sctl_store::private::create_dir(profile.path())?;
        switches::write_preferences(profile.path())?;
        let (mut command, pipes) = os::command(program)?;
        command.args(switches::arguments(profile.path(), headed)).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn()?;
        let tether = os::Tether::tie(&child, profile.path())?;
        let channel = pipes.into_channel(&mut child)?;
        let last_words = tokio::spawn(last_words(child.stderr.take()));
        Ok((channel, Self { tether, child, program: program.into(), profile, last_words }))
    }
}

/// Reads to the end, since Chrome would block on a full pipe.
async fn last_words(stderr: Option<ChildStderr>) -> String {
    let Some(mut stderr) = stderr else { return String::new() };
    let mut said = Vec::new();
    while stderr.read_buf(&mut said).await.is_ok_and(|bytes| bytes > 0) {
        said.drain(..said.len().saturating_sub(KEPT_STDERR));
    }
    String::from_utf8_lossy(&said).into()
}
