//! Running flows through the pipeline, and saving what agents did as flows.

mod console;
mod journal;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use sctl_api::{
    Call, Caller, Common, Error, Gate, Location, Operation, Progress, Reply, Result, TabId, catalogue,
    ops::{
        flow::{FlowRun, FlowStep, FlowsSave, RunFlow, SavedFlow, Warning},
        vault::VaultFill,
    },
};
use sctl_flow::{
    Flow,
    run::{Runner, Secrets, timings_from_env},
    steps::{self, Source},
    vars,
};
use sctl_page::{Context, Manner, Trace};
use sctl_store::Flows;
use serde_json::json;

pub use self::{console::Runs, journal::Journal};
use crate::{
    hub::Hub,
    online::Online,
    pipeline::{self, Job, Origin},
    settings::WATCH_MODE,
};

/// Whether somebody is looking at this browser, and wants to follow what happens in it.
pub fn is_watched(hub: &Hub, browser: &Online) -> bool {
    match &browser.managed {
        Some(managed) => managed.headed,
        None => !browser.headless && hub.settings.is_on(WATCH_MODE),
    }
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
    let mut runner =
        Runner { caller, client, progress, common, timings: timings_from_env(), secrets, warnings, notice: None };
    runner.run(&flow.resolve(&given)?, |_| ()).await
}

fn load(hub: &Hub, name: &str) -> Result<(Flow, Vec<Warning>)> {
    let broken = |error| Error::invalid(format!("the file of that saved flow is broken: {error}"));
    Flow::load(&Flows::of(&hub.data_dir).read(name)?).map_err(broken)
}

pub async fn save(hub: &Hub, FlowsSave { name, steps, replace }: &FlowsSave) -> Result<SavedFlow> {
    let (flow, warnings) = sctl_flow::record::assemble(name.trim(), &hub.journal.deeds(steps).await?)?;
    let mut redacted = json!(flow.steps);
    hub.vault.redact_json(&mut redacted);
    let flow = Flow { steps: serde_json::from_value(redacted).map_err(Error::internal)?, ..flow };
    Flows::of(&hub.data_dir).write(&flow.name, &flow.to_file(), *replace)?;
    Ok(SavedFlow { warnings, ..flow.describe(&flow.name, crate::clock::now()) })
}

/// Keeps the recent steps true to what happened in a call that failed on this page.
pub fn note_failure(job: &Job<'_>, tab: TabId, page: Option<&Location>, error: &Error) {
    let (hub, browser) = (job.hub(), &job.gate.asker.browser);
    let url = page.filter(|page| job.gate.shows(page)).map(|page| hub.vault.redact(&page.url)).unwrap_or_default();
    if job.request.get().is_some_and(|FlowStep { after, .. }| after.is_some()) {
        hub.journal.retract_expectation(browser, tab, url);
    } else if let Some(trace) = Trace::unfinished(job.request, error, url) {
        hub.journal.note(job.client(), browser, tab, job.request.intent(), trace);
    }
}

/// Labels the field that a stored login is about to fill, which the page may take away as soon as it is filled. What
/// it gives notes the step.
pub async fn secret_step<'a>(
    job: &'a Job<'_>,
    tab: TabId,
    login: &str,
    fill: &VaultFill,
) -> Option<impl FnOnce() + use<'a>> {
    let step = json!({"action": "secret", "uid": fill.element, "login": login, "field": fill.field});
    let request = catalogue::decode(FlowStep::SPEC.name, json!({ "step": step })).ok()?;
    let (hub, client, browser) = (job.hub(), job.client(), job.browser().ok()?);
    let (viewer, interface) = (String::new(), job.origin.visitor.interface);
    let context = Context { gate: job.gate.clone(), viewer, interface, in_front: false, manner: Manner::default() };
    let trace = browser.engine.run(tab, &request, context).await.ok()?.trace?;
    Some(move || hub.journal.note(client, &browser.id, tab, request.intent(), trace))
}
