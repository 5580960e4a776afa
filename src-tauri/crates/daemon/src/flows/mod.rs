//! Running flows through the pipeline, and saving what agents did as flows.

mod console;
mod journal;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use sctl_api::{
    Call, Caller, Common, Error, Progress, Reply, Result,
    ops::flow::{FlowRun, FlowsSave, RunFlow, SavedFlow},
};
use sctl_flow::{
    Flow,
    run::{Runner, Secrets, timings_from_env},
    steps::{self, Source},
    vars,
};
use sctl_store::Flows;

pub use self::journal::Journal;
use crate::{
    hub::Hub,
    online::Online,
    pipeline::{self, Origin},
    settings::WATCH_MODE,
};

/// Whether somebody is looking at this browser, and wants to follow what happens in it.
pub fn is_watched(hub: &Hub, browser: &Online) -> bool {
    !browser.headless && hub.settings.is_on(WATCH_MODE)
}

/// Makes calls as the connection that asked for the flow.
struct Nested<'a> {
    hub: &'a Arc<Hub>,
    origin: &'a Origin<'a>,
}

impl Caller for Nested<'_> {
    fn call(&self, call: Call, _: Progress) -> BoxFuture<'_, Result<Reply>> {
        let origin = Origin { current: self.origin.current.clone(), ..*self.origin };
        Box::pin(pipeline::call(self.hub, origin, call))
    }
}

pub async fn run(hub: &Arc<Hub>, origin: &Origin<'_>, client: &str, common: Common, flow: &RunFlow) -> Result<FlowRun> {
    let given = vars::parse(flow.vars.as_ref().unwrap_or_default())?;
    let (flow, warnings) = match (&flow.flow, &flow.steps) {
        (Some(name), _) => load(hub, name)?,
        (None, written) => {
            let written = steps::list(written.as_ref().unwrap_or_default())?;
            let (steps, warnings) = steps::parse(written, Source::Inline { require_expect: false })?;
            (Flow { steps, vars: given.clone(), ..Flow::default() }, warnings)
        }
    };
    vars::check_declared(&given, [&flow].into_iter())?;
    let (caller, secrets) = (&Nested { hub, origin }, &Secrets::new());
    // A nested call tells the connection by itself that it waits.
    let progress = Arc::new(|_: &str| ());
    let mut runner = Runner { caller, client, progress, common, timings: timings_from_env(), secrets, warnings };
    runner.run(&flow.resolve(&given)?, |_| ()).await
}

fn load(hub: &Hub, name: &str) -> Result<(Flow, Vec<sctl_api::ops::flow::Warning>)> {
    let broken = |error| Error::invalid(format!("the file of that saved flow is broken: {error}"));
    Flow::load(&Flows::of(&hub.data_dir).read(name)?).map_err(broken)
}

pub async fn save(hub: &Hub, FlowsSave { name, steps, replace }: &FlowsSave) -> Result<SavedFlow> {
    let (flow, warnings) = sctl_flow::record::assemble(name.trim(), &hub.journal.deeds(steps).await?)?;
    Flows::of(&hub.data_dir).write(&flow.name, &hub.vault.redact(&flow.to_file()), *replace)?;
    Ok(SavedFlow { warnings, ..flow.describe(&flow.name, crate::clock::now()) })
}
