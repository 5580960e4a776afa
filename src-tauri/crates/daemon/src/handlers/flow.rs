use std::time::Duration;

use sctl_api::{
    Code, Result,
    ops::flow::{FlowRun, FlowsRecent, FlowsSave, RecentStep, RecentSteps, RunFlow, SavedFlow, WatchUntil, Watched},
};
use sctl_browser::data::Screen;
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
        steps.retain(|step| !is_hidden(job, step));
        Ok(RecentSteps { steps })
    }
}

impl Run for FlowsSave {
    async fn run(&self, job: &Job<'_>) -> Result<SavedFlow> {
        let recent = job.hub().journal.recent().await;
        if let Some(RecentStep { id, .. }) =
            recent.iter().find(|step| self.steps.contains(&step.id) && is_hidden(job, step))
        {
            return Err(Code::Blocked
                .error(format!("recent step {id} was on a blocked site. Leave it out, or save the flow in the app")));
        }
        let saved = flows::save(job.hub(), self).await?;
        job.record.summarize(format!("Saved the flow “{}”", saved.name));
        Ok(saved)
    }
}

fn is_hidden(job: &Job<'_>, step: &RecentStep) -> bool {
    job.gate.screen().hides(&format!("http://{}/", step.site))
}
