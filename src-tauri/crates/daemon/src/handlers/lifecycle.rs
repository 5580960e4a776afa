use std::time::Duration;

use sctl_api::{
    Result,
    ops::lifecycle::{Stop, Stopping},
};

use super::{Handler, Job, Run, handler};

/// A client hangs up once it has the answer. One that does not is given this long to read it.
const FAREWELL: Duration = Duration::from_secs(2);

pub fn handlers() -> Vec<Handler> {
    vec![handler::<Stop>()]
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
