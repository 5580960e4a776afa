//! A tab's recent events. Its console and its requests are recorded anyway, so those are put together only when asked.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use sctl_api::{
    Gate, Millis, TabId,
    ops::{
        debug::{Level, RequestState},
        trace::{Happening, KEPT, LogLevel, PageEvent},
    },
};
use serde_json::json;
use tokio::time::timeout;

use super::{
    console::Message,
    network::Exchange,
    origin::{Origin, Sender},
    ring::Weigh,
    short_url, tools,
};
use crate::{Engine, fault::Result, frame::Frame, tab::Tab, window};

/// A busy page's changes wait for the next look.
const ANSWER_WITHIN: Duration = Duration::from_millis(500);

/// An event that is neither a console message nor a request.
#[derive(Clone)]
pub struct Noted(PageEvent, Arc<Origin>);

impl Weigh for Noted {
    fn weight(&self) -> usize {
        self.1.weight() + if let Happening::Navigation { url } = &self.0.what { url.len() } else { 0 }
    }
}

impl Engine {
    /// It attaches no tab, waits for no call, and does not count as use of the tab.
    pub async fn events(&self, tab: TabId, gate: &dyn Gate) -> Vec<PageEvent> {
        match self.live().iter().find(|live| live.id == tab) {
            Some(tab) => recent(tab, gate).await,
            None => Vec::new(),
        }
    }
}

/// Oldest first, and only what the gate shows. A tab that holds a secret has none.
pub(crate) async fn recent(tab: &Arc<Tab>, gate: &dyn Gate) -> Vec<PageEvent> {
    if tab.caution().muted {
        return Vec::new();
    }
    drop(timeout(ANSWER_WITHIN, catch_up(tab, gate)).await);
    let (messages, exchanges, noted) = {
        let recorder = tab.recorder.lock();
        (recorder.console.latest(KEPT), recorder.requests.ring.latest(KEPT), recorder.noted.latest(KEPT))
    };
    let noted = noted.into_iter().filter(|Noted(_, origin)| origin.shows(gate, [])).map(|Noted(event, _)| event);
    let mut events: Vec<_> = (exchanges.iter().filter_map(|exchange| network(exchange, gate)))
        .chain(noted)
        .chain(messages.iter().filter_map(|message| console(message, gate)))
        .collect();
    events.sort_by_key(|event| event.timestamp);
    events.split_off(events.len().saturating_sub(KEPT))
}

/// For when the tab's state has taken in the main frame's new URL.
pub(crate) fn note_navigation(tab: &Tab) {
    let url = tab.state.lock().page().url;
    note_now(tab, Happening::Navigation { url: short_url(tab.redact(&url).to_string()) });
}

pub(crate) fn note_now(tab: &Tab, what: Happening) {
    note(tab, None, vec![PageEvent { what, timestamp: Timestamp::now().as_millisecond() }]);
}

/// Events of the main document, unless that is no longer `document`.
fn note(tab: &Tab, document: Option<u64>, events: Vec<PageEvent>) {
    if tab.caution().muted {
        return;
    }
    let state = tab.state.lock();
    if document.is_none() || document == state.document(&state.main) {
        let recorder = &mut *tab.recorder.lock();
        let origin = recorder.origins.of(&state, Sender::Frame(state.main.clone()));
        for event in events {
            recorder.noted.push(Noted(event, origin.clone()));
        }
    }
}

async fn catch_up(tab: &Arc<Tab>, gate: &dyn Gate) -> Result<()> {
    let (main, page, blocked) = {
        let state = tab.state.lock();
        (state.main.clone(), state.page(), state.dialog.is_some())
    };
    if blocked || !gate.shows(&page) {
        return Ok(());
    }
    let main = Frame::open(tab, &main).await?;
    note(tab, Some(main.document), main.call("takeMutations", json!([])).await?);
    window::sample(tab, &main).await
}

fn console(message: &Message, gate: &dyn Gate) -> Option<PageEvent> {
    let record = message.record(0).filter(|record| tools::shows_message(gate, message, record))?;
    let level = match record.level {
        Level::Debug => LogLevel::Debug,
        Level::Info if message.is_info() => LogLevel::Info,
        Level::Info => LogLevel::Log,
        Level::Warning => LogLevel::Warn,
        Level::Error => LogLevel::Error,
    };
    Some(PageEvent { timestamp: millis(&record.time)?, what: Happening::Console { level, text: record.text } })
}

/// A request is an event once it has a status, or has failed.
fn network(exchange: &Exchange, gate: &dyn Gate) -> Option<PageEvent> {
    let record = exchange.summary();
    let failed = record.state == RequestState::Failed;
    let status = if failed { 0 } else { record.status? };
    let timestamp = millis(&record.start_time)?;
    tools::shows(gate, &exchange.origin, &record.url, exchange.is_navigation)
        .then_some(PageEvent { what: Happening::Network { url: record.url, status, failed }, timestamp })
}

fn millis(time: &str) -> Option<Millis> {
    time.parse().ok().map(Timestamp::as_millisecond)
}
