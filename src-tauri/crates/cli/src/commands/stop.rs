//! `sctl stop` and `sctl upgrade`, which return once it has happened.

use std::time::{Duration, Instant};

use sctl_api::ops::{
    lifecycle::{DaemonStatus, Status},
    lifecycle::{Liveness, Stop, Stopping},
};
use sctl_wire::{control::ConnectError, process};
use serde_json::{Value, json};

use crate::{
    failure::{Failure, Outcome},
    output,
    session::Session,
};

const PATIENCE: Duration = Duration::from_secs(30);
/// Nothing announces that another process has ended, or has begun to listen.
const LOOK_EVERY: Duration = Duration::from_millis(20);

pub fn stop(session: &Session) -> Outcome {
    if let Err(ConnectError::NotRunning(_)) = session.connect() {
        return show(session, json!({"status": "not_running"}), "sctl is not running");
    }
    let Liveness { pid, .. } = liveness(session)?;
    ask(session, false)?;
    until("has not ended", || (!process::is_running(pid)).then_some(()))?;
    show(session, json!({"status": "stopping", "pid": pid}), "stopped; tabs stay open")
}

pub fn upgrade(session: &Session) -> Outcome {
    let before = liveness(session)?.code;
    if !ask(session, true)? {
        let line = format!("the daemon is the build that is installed at its path already ({before})");
        return show(session, json!({"status": "current", "code": before}), &line);
    }
    let code =
        until("has not come back", || liveness(session).ok().map(|now| now.code).filter(|code| *code != before))?;
    show(session, json!({"status": "upgraded", "code": code}), &format!("upgraded from {before} to {code}"))
}

fn liveness(session: &Session) -> Outcome<Liveness> {
    let status: DaemonStatus = session.call::<Status>(Value::Null)?.output()?;
    status.liveness.filter(|liveness| liveness.cooperative_upgrade == 1).ok_or_else(|| {
        Failure::local(format!(
            "the daemon at {} (sctl {}) cannot be asked to stop, and is left running. Pick a moment when no agent is at \
             work, and end exactly the process that listens there",
            session.address, status.daemon_version
        ))
    })
}

fn ask(session: &Session, upgrade: bool) -> Outcome<bool> {
    let Stopping { stopping } = session.call::<Stop>(json!({"upgrade": upgrade}))?.output()?;
    session.hang_up();
    Ok(stopping)
}

fn until<T>(otherwise: &str, mut look: impl FnMut() -> Option<T>) -> Outcome<T> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(found) = look() {
            return Ok(found);
        }
        std::thread::sleep(LOOK_EVERY);
    }
    Err(Failure::local(format!("the daemon agreed, but {otherwise} after 30 s; its log may say why")))
}

fn show(session: &Session, json: Value, line: &str) -> Outcome {
    session.format.show(&json, || output::line(line))
}
