//! The debug tools that attach no tab, and the rules' part in raw CDP. The rest is the engine's.

use sctl_api::{
    Error, Result,
    ops::debug::{CdpSend, DebugStatus, DebugStop, Statuses, Stopped},
};
use sctl_guard::RawCdp;
use serde_json::{Map, Value};

use super::{Handler, Job, Run, handler, page};
use crate::pipeline::Target;

pub fn handlers() -> Vec<Handler> {
    vec![handler::<DebugStatus>(), handler::<DebugStop>(), handler::<CdpSend>()]
}

impl Run for DebugStatus {
    async fn run(&self, job: &Job<'_>) -> Result<Statuses> {
        Ok(Statuses { tabs: job.browser()?.engine.debug_status(job.tab.and_then(Target::id)) })
    }
}

impl Run for DebugStop {
    async fn run(&self, job: &Job<'_>) -> Result<Stopped> {
        if self.all && job.request.common.tab_id.is_some() {
            return Err(Error::invalid("`all` covers every tab, so leave out `tabId`"));
        }
        Ok(job.browser()?.engine.debug_stop(job.tab.and_then(Target::id)))
    }
}

impl Run for CdpSend {
    async fn run(&self, job: &Job<'_>) -> Result<Map<String, Value>> {
        let filter = RawCdp { rules: &job.gate.screen().rules, client: job.client() };
        filter.check(&self.method, &self.params)?;
        let mut result = page::run_in_engine(job).await?.output()?;
        filter.redact(&self.method, &mut result);
        serde_json::from_value(result).map_err(Error::internal)
    }
}
