//! Stopping and upgrading at a client's request, which is refused while anything would be cut off.

use std::{
    env,
    ffi::OsString,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use parking_lot::Mutex;
use sctl_api::{Code, Result, ops::lifecycle::Liveness};
use tokio::sync::SetOnce;

use crate::{Console, hub::Hub};

/// Commands that belong to no call are the daemon's own housekeeping, and are waited for in steps of this.
const SETTLING: Duration = Duration::from_millis(50);
const TRIAL_TIME: Duration = Duration::from_secs(20);

pub struct Lifecycle {
    /// Noted at the start, because Linux no longer gives the path once the file has been replaced.
    program: PathBuf,
    code: String,
    retiring: Mutex<bool>,
    retired: SetOnce<Option<Successor>>,
}

/// The build that is to take over once the daemon has stopped.
#[derive(Clone)]
pub struct Successor(PathBuf);

impl Default for Lifecycle {
    fn default() -> Self {
        let program = env::current_exe().unwrap_or_default();
        let code = identity(&program).unwrap_or_else(|| sctl_api::VERSION.into());
        Self { program, code, retiring: Mutex::default(), retired: SetOnce::new() }
    }
}

impl Lifecycle {
    /// For work that already counts as in flight, so that it and a stop cannot both begin.
    pub fn admit(&self) -> Result<()> {
        match *self.retiring.lock() {
            true => {
                Err(Code::DaemonBusy
                    .error("sctl is stopping (daemon_retiring), so nothing was done; try again shortly"))
            }
            false => Ok(()),
        }
    }

    /// None if the running build is the installed one. It is tried first: a daemon that has stopped cannot come back.
    pub async fn successor(&self) -> Result<Option<Successor>> {
        if identity(&self.program).is_some_and(|code| code == self.code) {
            return Ok(None);
        }
        let mut trial = tokio::process::Command::new(&self.program);
        trial.arg("--version").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
        match tokio::time::timeout(TRIAL_TIME, trial.status()).await {
            Ok(Ok(status)) if status.success() => Ok(Some(Successor(self.program.clone()))),
            _ => Err(Code::Conflict.error(format!(
                "{} is missing or does not start, so the running daemon stays. Install sctl again",
                self.program.display()
            ))),
        }
    }

    /// Tells the host to stop the daemon.
    pub fn finish(&self, successor: Option<Successor>) {
        let _ = self.retired.set(successor);
    }
}

impl Hub {
    pub fn liveness(&self) -> Liveness {
        let Lifecycle { program, code, .. } = &self.lifecycle;
        Liveness {
            requests_in_flight: self.presence.calls(),
            cdp_pending: self.cdp_pending(),
            recording_active: self.is_recording() || !self.endpoints.connected().is_empty(),
            sensitive_phase_blocked: self.vault.is_gate_closed(),
            tainted_tabs: self.vault.tainted_tabs(),
            cooperative_upgrade: 1,
            vault_entry: 1,
            vault_fill: 1,
            pid: std::process::id(),
            code: code.clone(),
            stale: identity(program).is_some_and(|installed| installed != *code),
            busy_with: self.busy_with(),
        }
    }

    /// Refuses new work from now on, unless there is work.
    pub async fn retire(&self) -> Result<()> {
        for _ in 0..100 {
            if self.cdp_pending() == 0 || !self.busy_with().is_empty() {
                break;
            }
            tokio::time::sleep(SETTLING).await;
        }
        let mut retiring = self.lifecycle.retiring.lock();
        let mut reasons = self.busy_with();
        if reasons.is_empty() && self.cdp_pending() > 0 {
            reasons.push("a browser has yet to answer a command".into());
        }
        if !reasons.is_empty() {
            let reasons = reasons.join("; ");
            return Err(
                Code::DaemonBusy.error(format!("{reasons} (daemon_busy_or_recording). Try again when that is over"))
            );
        }
        *retiring = true;
        Ok(())
    }

    fn busy_with(&self) -> Vec<String> {
        let reasons = [
            (self.presence.calls() > 0, "an agent's call is in flight"),
            (self.handoffs.any_under_way(), "a hand-over of a tab is under way"),
            (self.is_recording(), "a tab's console and requests are being recorded"),
            (!self.endpoints.connected().is_empty(), "a CDP client is connected"),
            (self.vault.is_gate_closed(), "a password may still be in a sign-in form"),
            (self.vault.holds_values(), "a sign-in is under way, and its tab would be shut to agents"),
        ];
        reasons.into_iter().filter(|(holds, _)| *holds).map(|(_, reason)| reason.into()).collect()
    }

    fn cdp_pending(&self) -> usize {
        self.browsers.online().iter().map(|browser| browser.relay.unanswered()).sum()
    }

    fn is_recording(&self) -> bool {
        self.browsers.online().iter().any(|browser| browser.engine.is_capturing())
    }
}

impl Console {
    /// What a stop would cut off, in words.
    pub fn busy_with(&self) -> Vec<String> {
        self.0.busy_with()
    }

    /// Returns once a client has had the daemon retire. The host then stops it, and starts any successor.
    pub async fn retired(&self) -> Option<Successor> {
        self.0.lifecycle.retired.wait().await.clone()
    }
}

impl Successor {
    /// Where the system can, it takes this process's place and ID, so that a service manager sees no exit.
    pub fn start(self, arguments: impl IntoIterator<Item = OsString>) -> io::Result<()> {
        let mut command = Command::new(self.0);
        command.args(arguments);
        #[cfg(unix)]
        return Err(std::os::unix::process::CommandExt::exec(&mut command));
        #[cfg(not(unix))]
        command.spawn().map(drop)
    }
}

/// Tells builds apart without reading them.
fn identity(program: &Path) -> Option<String> {
    let (file, mut hasher) = (fs::metadata(program).ok()?, DefaultHasher::new());
    (file.len(), file.modified().ok()).hash(&mut hasher);
    Some(format!("{}+{:016x}", sctl_api::VERSION, hasher.finish()))
}
