use std::collections::BTreeMap;

use sctl_api::{
    ops::lifecycle::{DaemonStatus, Recovery, Status},
    state::KeyStorage,
};
use sctl_wire::control::ConnectError;
use serde_json::Value;

use super::browsers::presence;
use crate::{
    failure::{Failure, Outcome},
    output,
    session::Session,
};

pub fn run(session: &Session) -> Outcome {
    match session.connect() {
        Ok(()) => session.run::<Status>(Value::Null, |status| output::lines(describe(&status))),
        Err(absent @ ConnectError::NotRunning { .. }) => {
            session.format.show(&DaemonStatus::default(), || output::line(format!("daemon unreachable: {absent}")))
        }
        Err(error) => Err(Failure::local(error)),
    }
}

fn describe(status: &DaemonStatus) -> Vec<String> {
    let mut lines = vec![
        format!("daemon version: {}", status.daemon_version),
        format!("hosted by: {}", if status.app { "the app" } else { "sctl serve" }),
    ];
    if let Some(liveness) = &status.liveness {
        lines.push(format!("process: {}, build {}", liveness.pid, liveness.code));
        lines
            .extend(liveness.stale.then(|| "stale: another build has been installed since; run `sctl upgrade`".into()));
        lines.extend(liveness.busy_with.iter().map(|reason| format!("busy: {reason}")));
        lines.extend((liveness.tainted_tabs > 0).then(|| format!("tainted tabs: {}", liveness.tainted_tabs)));
    }
    lines.extend(status.recoveries.iter().map(|Recovery { browser, target_id, origin, agent_id }| {
        format!("to recover: browser {browser}, tab_id {target_id}, origin {origin}, SCTL_AGENT_ID {agent_id}")
    }));
    lines.extend(status.policy.map(|policy| format!("policy: {policy}")));
    lines.extend(status.paused.then(|| "agents: paused".into()));
    lines.extend(status.key_storage.map(|storage| match storage {
        KeyStorage::Keychain => "keys: in the system's keychain".into(),
        KeyStorage::Files => "keys: in owner-only files, as there is no keychain".into(),
    }));
    lines.extend(status.key_trouble.iter().map(|trouble| format!("keychain trouble: {trouble}")));
    lines.push(format!("extension connected: {} (ScriptCat)", status.ext_connected));
    lines.push(
        if status.browsers.is_empty() { "browsers: none paired; run `sctl connect`" } else { "browsers:" }.into(),
    );
    lines.extend(
        status.browsers.iter().map(|browser| format!("  {} ({}): {}", browser.name, browser.id, presence(browser))),
    );
    lines.extend((!status.scriptcats.is_empty()).then(|| "scriptcats:".into()));
    lines.extend(status.scriptcats.iter().map(|cat| {
        let id = cat.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        format!("  {}{id}: {}", cat.name, if cat.online { "online" } else { "offline" })
    }));

    let mut counts = BTreeMap::<&str, usize>::new();
    for event in &status.security {
        *counts.entry(&event.kind).or_default() += 1;
    }
    if !counts.is_empty() {
        let counts: Vec<_> = counts.iter().map(|(kind, count)| format!("{kind}={count}")).collect();
        lines.push(format!("security events: {}", counts.join(", ")));
    }
    lines
}
