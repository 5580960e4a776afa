//! Linux and macOS. Chrome quits by itself when its pipe closes, but not if it hangs, and it leaves its profile.

use std::{io, path::Path, process::Stdio};

use tokio::process::{Child, Command};

use crate::direct::Channel;

/// Chrome reads commands from descriptor 3, and writes to 4.
const START: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

/// Waits for the end of its input, which comes however this process ends. A dying process may still write a file.
/// Chrome keeps a socket in a temporary folder of its own, and links to it from the profile.
const WATCH: &str = r#"trap '' HUP INT TERM; read -r _; kill -s KILL -- "-$0"
socket=$(readlink "$1/SingletonSocket") && rm -f "$socket" "${socket%/*}/SingletonCookie" && rmdir "${socket%/*}"
rm -rf "$1" || { sleep 1; rm -rf "$1"; }"#;

pub struct Pipes;

/// A small shell that outlives this process by as long as it takes to kill Chrome and delete its profile.
pub struct Tether(Child);

pub fn command(program: &Path) -> io::Result<(Command, Pipes)> {
    let mut command = shell(START);
    command.arg(program).stdout(Stdio::piped());
    Ok((command, Pipes))
}

/// Kills the process group that `pid` leads.
pub fn kill_tree(pid: u32) -> io::Result<()> {
    shell(r#"kill -s KILL -- "-$0""#).arg(pid.to_string()).as_std_mut().status().map(drop)
}

impl Pipes {
    pub fn into_channel(self, child: &mut Child) -> io::Result<Channel> {
        let (reader, writer) = child.stdout.take().zip(child.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Channel::Pipe(Box::new(reader), Box::new(writer)))
    }
}

impl Tether {
    pub fn tie(chrome: &Child, profile: &Path) -> io::Result<Self> {
        let group = chrome.id().ok_or(io::ErrorKind::NotFound)?;
        shell(WATCH).arg(group.to_string()).arg(profile).env("PATH", "/usr/bin:/bin").spawn().map(Self)
    }

    /// Waiting closes its input.
    pub async fn cut(mut self) {
        let _ = self.0.wait().await;
    }
}

/// In a process group of its own, so that a signal to ours does not reach it.
fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}
