//! Hands page tools to the engine, and keeps back what they find on a site that has no grant.

use sctl_api::{
    Code, Error, Gate, Location, Reply, Result, TabId,
    ops::flow::FlowStep,
    ops::page::{Detached, PageDetach, read::PageSnapshot},
};
use sctl_browser::{relay::Relay, tabs};
use sctl_guard::Place;
use sctl_page::{Context, Manner};
use serde_json::{Value, json};

use super::{Handler, Job, Run, handler};
use crate::{flows, pipeline::Target};

pub fn handlers() -> Vec<Handler> {
    vec![handler::<PageDetach>()]
}

impl Run for PageDetach {
    async fn run(&self, job: &Job<'_>) -> Result<Detached> {
        let engine = &job.browser()?.engine;
        match job.tab.and_then(Target::id) {
            Some(tab) => Ok(Detached {
                tab_id: Some(tab),
                tab_ids: engine.detach(tab).await.then_some(tab).into_iter().collect(),
            }),
            None if job.request.common.tab_id.is_some() => Err(Error::invalid("give `all` or `tabId`, not both")),
            None => Ok(Detached { tab_id: None, tab_ids: engine.detach_all().await }),
        }
    }
}

pub async fn run_in_engine(job: &Job<'_>) -> Result<Reply> {
    let browser = job.browser()?;
    let (tab, _temporary) = take_tab(job).await?;
    let _hold = job.tab.and_then(Target::id).is_none().then(|| job.hold(tab)).transpose()?;
    // A watch that began before a hand-over comes here for each look.
    job.hub().handoffs.check(browser, tab)?;
    if browser.tabs.lock().last_used_by.insert(tab, job.client().into()).is_none_or(|last| last != job.client()) {
        job.hub().changes.announce();
    }
    let (viewer, interface) = (job.origin.viewer(job.client()), job.origin.visitor.interface);
    // Only from memory: waiting here would let a later call on the tab overtake this one.
    let in_front = browser.known_active_tab() == Some(tab);
    let watched = flows::is_watched(job.hub(), browser);
    let manner = Manner::of(job.request, watched);
    let context = Context { gate: job.gate.clone(), viewer, interface, in_front, manner };
    let done = match browser.engine.run(tab, job.request, context).await {
        Ok(done) => done,
        Err(error) => {
            let location = browser.engine.location(tab);
            flows::note_failure(job, tab, location.as_ref(), &error);
            return Err(without_content(job, location, error));
        }
    };

    done.opened.map(|opened| job.own(opened)).transpose()?;
    done.played.into_iter().for_each(|(action, page)| job.hub().replay.note(job.client(), action, &page));
    if let Some(trace) = done.trace {
        let summary = done.summary.clone().unwrap_or_else(|| job.request.intent());
        job.hub().journal.note(job.client(), &browser.id, tab, summary, trace);
    }
    done.summary.into_iter().for_each(|summary| job.record.summarize(summary));
    job.record.at_if_nowhere(&Place::of(&done.location));
    let mut reply = done.reply;
    if !job.gate.shows(&done.location) {
        return withheld(tab, &done.location, &reply.output()?);
    }
    if job.request.get::<FlowStep>().is_some() {
        reply.add("browser", &*browser.id)?;
        reply.add("watched", watched)?;
    }
    if job.request.get::<PageSnapshot>().is_some() {
        reply.add("targetId", browser.engine.target_id(tab))?;
    }
    if job.request.get::<PageSnapshot>().is_some()
        && job.request.common.tab_id.is_none()
        && let Ok(active) = browser.active_tab().await
        && active != tab
    {
        reply.add("activeTabId", active)?;
    }
    Ok(reply)
}

async fn take_tab(job: &Job<'_>) -> Result<(TabId, Option<CloseOnDrop>)> {
    let relay = &job.browser()?.relay;
    let target = job.tab.ok_or_else(|| Error::internal("the operation has no handler"))?;
    if let Target::Existing { id, chosen } = *target {
        job.make_current(id, chosen);
        return Ok((id, None));
    }
    let tab = tabs::open(relay, "about:blank", None, true).await?;
    job.own(tab)?;
    if matches!(target, Target::Temporary) {
        return Ok((tab, Some(CloseOnDrop(relay.clone(), tab))));
    }
    job.gather(tab)?;
    job.make_current(tab, true);
    Ok((tab, None))
}

/// What the client learns of a site that it may not read: that the tab is there.
fn withheld(tab: TabId, location: &Location, result: &Value) -> Result<Reply> {
    let mut json = json!({
        "tabId": tab,
        "url": origin(location),
        "title": "",
        "navigated": result["navigated"].as_bool().unwrap_or(true),
        "withheld": "The tab is on a site that this client may not read. Take a snapshot to ask the person.",
    });
    if let Some(opened) = result.get("newTabId") {
        json["newTabId"] = opened.clone();
    }
    Reply::new(&json)
}

/// These errors quote the page.
fn without_content(job: &Job<'_>, location: Option<Location>, error: Error) -> Error {
    let quotes = matches!(error.code, Code::DialogOpen | Code::EvalError | Code::Timeout);
    match location.filter(|location| quotes && !job.gate.shows(location)) {
        Some(location) => error.code.error(format!(
            "the tab is on {}, which this client may not read, so the details are withheld",
            origin(&location)
        )),
        None => error,
    }
}

fn origin(location: &Location) -> String {
    match url::Url::parse(&location.url).map(|url| url.origin()) {
        Ok(origin) if origin.is_tuple() => origin.ascii_serialization(),
        _ => Place::of(location).site().into(),
    }
}

struct CloseOnDrop(Relay, TabId);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        tabs::discard(&self.0, self.1);
    }
}
