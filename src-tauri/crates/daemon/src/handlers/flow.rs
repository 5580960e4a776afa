use std::time::Duration;

use sctl_api::{
    Result,
    ops::flow::{FlowRun, FlowsRecent, FlowsSave, RecentSteps, RunFlow, SavedFlow, WatchUntil, Watched},
};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::{Handler, Job, Run, handler, page::run_in_engine};
use crate::flows;

const LOOK_EVERY: Duration = Duration::from_millis(20);

pub fn handlers() -> Vec<Handler> {
    vec![handler::<RunFlow>(), handler::<WatchUntil>(), handler::<FlowsRecent>(), handler::<FlowsSave>()]
}

impl Run for RunFlow {
    async fn run(&self, job: &Job<'_>) -> Result<FlowRun> {
        flows::run(&job.gate.hub, job.origin, job.client(), job.request.common.clone(), self).await
    }
}

impl Run for WatchUntil {
    async fn run(&self, job: &Job<'_>) -> Result<Watched> {
        let deadline = Instant::now() + Duration::from_millis(self.timeout.into());
        loop {
            let looked = Instant::now();
            let matched = run_in_engine(job).await?.output::<Value>()?["matched"] == true;
            if matched || looked >= deadline {
                return Ok(Watched::new(matched));
            }
            // On a large page, looking must leave the page time to work.
            sleep(LOOK_EVERY.max(looked.elapsed()).min(deadline - Instant::now())).await;
        }
    }
}

impl Run for FlowsRecent {
    async fn run(&self, job: &Job<'_>) -> Result<RecentSteps> {
        let mut steps = job.hub().journal.recent().await;
        steps.retain(|step| !sctl_browser::data::Screen::hides(job.gate.screen(), &format!("http://{}/", step.site)));
        Ok(RecentSteps { steps })
    }
}

impl Run for FlowsSave {
    async fn run(&self, job: &Job<'_>) -> Result<SavedFlow> {
        let saved = flows::save(job.hub(), self).await?;
        job.record.summarize(format!("Saved the flow “{}”", saved.name));
        Ok(saved)
    }
}
