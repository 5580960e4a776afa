//! The debug tools. None needs the page to answer, so they work while a dialog is open.

use std::sync::Arc;

use sctl_api::{
    Code, Error, Gate, Location, Request, TabId, ToolSet,
    ops::debug::{
        Base, Buffer, ConsoleRecord, DebugClear, DebugConsole, DebugNetwork, DebugRequest, DebugStart, Listing,
        RequestDetails, RequestRecord, Stopped, TabStatus,
    },
};
use tokio::time::Instant;

use super::{
    console::{Message, add_previews},
    network::{Exchange, body},
    origin::{Origin, location_of},
    raw, sessions,
};
use crate::{Done, Engine, fault::Result, tab::Tab, turn::Turn};

pub(crate) fn handles(request: &Request) -> bool {
    matches!(request.spec.set, Some(ToolSet::Debug | ToolSet::Cdp))
}

pub(crate) async fn run(turn: &Turn, request: &Request) -> Result<Done> {
    let tab = &turn.tab;
    sessions::replayed(tab).await;
    let page = {
        let state = tab.state.lock();
        tab.recorder.lock().origins.locate(&state, &state.main)
    };
    turn.context.gate.page(&page)?;
    if let Some(command) = request.get() {
        return raw::send(turn, command, page).await;
    }

    let now = Instant::now();
    tab.recorder.lock().touch(now);
    if let Some(query) = request.get() {
        add_previews(tab).await;
        turn.done(&console(turn, query)?, page)
    } else if let Some(query) = request.get() {
        turn.done(&network(turn, query)?, page)
    } else if let Some(query) = request.get() {
        turn.done(&details(turn, query).await?, page)
    } else if let Some(DebugStart {}) = request.get() {
        tab.recorder.lock().start(now);
        let status = tab.recorder.lock().status(tab.id, now);
        turn.done(&status, page)
    } else if let Some(DebugClear {}) = request.get() {
        turn.done(&clear(tab), page)
    } else {
        Err(Error::internal(format!("{} does not work on one tab", request.spec.name)).into())
    }
}

/// These two never attach a tab. Without `only`, they cover every attached one.
impl Engine {
    pub fn debug_status(&self, only: Option<TabId>) -> Vec<TabStatus> {
        let now = Instant::now();
        let status = |tab: Arc<Tab>| {
            let mut recorder = tab.recorder.lock();
            recorder.touch(now);
            recorder.status(tab.id, now)
        };
        self.debugged(only).into_iter().map(status).collect()
    }

    pub fn debug_stop(&self, only: Option<TabId>) -> Stopped {
        let now = Instant::now();
        let mut stopped = Stopped { tab_ids: Vec::new(), tab: only.map(|tab_id| Base { tab_id, ..Base::default() }) };
        for tab in self.debugged(only) {
            let mut recorder = tab.recorder.lock();
            if recorder.recording_until.take().is_some_and(|until| until > now) {
                stopped.tab_ids.push(tab.id);
            }
            stopped.tab = only.map(|id| recorder.base(id));
        }
        stopped
    }

    fn debugged(&self, only: Option<TabId>) -> Vec<Arc<Tab>> {
        self.live().into_iter().filter(|tab| only.is_none_or(|id| id == tab.id)).collect()
    }
}

fn console(turn: &Turn, query: &DebugConsole) -> Result<Listing<ConsoleRecord>> {
    let (unread, base) = {
        let recorder = turn.tab.recorder.lock();
        (recorder.console.unread(Buffer::Console, &query.paging, Clone::clone)?, recorder.base(turn.tab.id))
    };
    let part = query.text.as_deref().map(str::to_lowercase);
    Ok(unread.page(base, |seq, message| {
        message.record(seq).filter(|record| {
            query.level.is_none_or(|level| record.level >= level)
                && query.source.is_none_or(|source| record.source == source)
                && part.as_ref().is_none_or(|part| record.text.to_lowercase().contains(part))
                && shows_message(&*turn.context.gate, &message, record)
        })
    }))
}

pub(super) fn shows_message(gate: &dyn Gate, message: &Message, record: &ConsoleRecord) -> bool {
    let urls = record.url.iter().chain(record.stack.iter().map(|frame| &frame.url));
    message.origin.shows(gate, urls.map(String::as_str))
}

fn network(turn: &Turn, query: &DebugNetwork) -> Result<Listing<RequestRecord>> {
    let (unread, base) = {
        let recorder = turn.tab.recorder.lock();
        let take = |exchange: &Exchange| (exchange.summary(), exchange.origin.clone(), exchange.is_navigation);
        (recorder.requests.ring.unread(Buffer::Network, &query.paging, take)?, recorder.base(turn.tab.id))
    };
    Ok(unread.page(base, |id, (record, origin, is_navigation)| {
        (query.matches(&record) && shows(&*turn.context.gate, &origin, &record.url, is_navigation))
            .then_some(RequestRecord { id, ..record })
    }))
}

/// A page's grant covers what it loads, but not the page that it leads to.
pub(super) fn shows(gate: &dyn Gate, origin: &Origin, url: &str, is_navigation: bool) -> bool {
    origin.shows(gate, [url]) && (!is_navigation || gate.shows(&Location::at(url)))
}

async fn details(turn: &Turn, DebugRequest { id, body }: &DebugRequest) -> Result<RequestDetails> {
    let (tab, gate) = (&turn.tab, &*turn.context.gate);
    let (exchange, base) = {
        let recorder = tab.recorder.lock();
        let ring = &recorder.requests.ring;
        (ring.get(*id).cloned(), Base { dropped: ring.counts().dropped, ..recorder.base(tab.id) })
    };
    let unknown = || format!("this tab has no request {id}: it may have been dropped or cleared; see debug_network");
    let exchange = exchange
        .filter(|exchange| shows(gate, &exchange.origin, &exchange.record.url, exchange.is_navigation))
        .ok_or_else(|| Code::NotFound.error(unknown()))?;
    // It holds the cookies of the site that it went to, and whatever the document that made it chose to send.
    let (server, origin) = (location_of(&exchange.record.url), &exchange.origin);
    for site in [&server, origin.frames.first().unwrap_or(&origin.page)] {
        if site.maker.is_some() || !["about:", "data:"].iter().any(|scheme| site.url.starts_with(scheme)) {
            gate.page(site)?;
        }
    }

    turn.waiting("the page has not handed over the body");
    let mut details = exchange.details(*id, base);
    if exchange.has_body {
        details.request_body = Some(body::of_request(tab, &exchange).await?);
    }
    if *body {
        details.response_body = Some(body::of_response(tab, &exchange).await?);
    }
    Ok(details)
}

pub(crate) fn clear(tab: &Tab) -> Base {
    let mut recorder = tab.recorder.lock();
    recorder.console.clear();
    recorder.requests.clear();
    recorder.noted.clear();
    recorder.base(tab.id)
}
