use std::time::Duration;

use sctl_api::{
    Result,
    ops::lifecycle::{DaemonStatus, Status, Stop, Stopping},
};

use super::{Handler, Job, Run, handler};

/// A client hangs up once it has the answer. One that does not is given this long to read it.
const FAREWELL: Duration = Duration::from_secs(2);

pub fn handlers() -> Vec<Handler> {
    vec![handler::<Status>(), handler::<Stop>()]
}

impl Run for Status {
    async fn run(&self, job: &Job<'_>) -> Result<DaemonStatus> {
        let hub = job.hub();
        let security = hub.security.events();
        let scriptcats = hub.scriptcats.infos();
        Ok(DaemonStatus {
            daemon_version: sctl_api::VERSION.into(),
            ext_connected: scriptcats.iter().any(|scriptcat| scriptcat.online),
            scriptcats,
            security_count: security.len(),
            security,
            browsers: hub.browsers.infos().into_iter().filter(|browser| browser.managed.is_none()).collect(),
            policy: Some(hub.trust.policy()),
            key_storage: Some(hub.key_storage()),
            key_trouble: hub.browsers.key_trouble().or_else(|| hub.scriptcats.key_trouble()),
            paused: hub.trust.is_paused(),
            app: hub.person.is_some(),
            recoveries: hub.recoveries(),
            liveness: Some(hub.liveness()),
        })
    }
}

impl Run for Stop {
    async fn run(&self, job: &Job<'_>) -> Result<Stopping> {
        let (hub, outbox) = (job.gate.hub.clone(), job.origin.outbox.clone());
        let successor = if self.upgrade { hub.lifecycle.successor().await? } else { None };
        if self.upgrade && successor.is_none() {
            return Ok(Stopping { stopping: false });
        }
        hub.retire().await?;
        tracing::info!("a client has asked sctl to {}", if self.upgrade { "upgrade" } else { "stop" });
        tokio::spawn(async move {
            let _ = tokio::time::timeout(FAREWELL, outbox.closed()).await;
            hub.lifecycle.finish(successor);
        });
        Ok(Stopping { stopping: true })
    }
}
