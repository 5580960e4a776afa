//! What has been recorded of one tab. No I/O.

use std::time::Duration;

use jiff::Timestamp;
use sctl_api::{
    TabId,
    ops::debug::{Base, ResourceType, Source, TabStatus},
};
use serde::Deserialize;
use tokio::time::Instant;

use super::{
    console::Message,
    events::Noted,
    network::{self, Exchange, Requests},
    origin::{Context, Origins, Sender},
    ring::Ring,
    sessions::Sessions,
    time,
};
use crate::tab::state::State;

/// A recording outlasts the tab's last debug call by this many times the idle limit, which is an hour.
const RECORDING: u32 = 12;

pub(crate) struct Recorder {
    pub(super) console: Ring<Message>,
    pub(super) requests: Requests,
    pub(super) noted: Ring<Noted>,
    pub(super) origins: Origins,
    pub(super) sessions: Sessions,
    pub(super) recording_until: Option<Instant>,
    attached_at: String,
    /// The time of the newest message.
    newest: f64,
    /// What that was when a replay began, as it does for a page that returns from the back/forward cache.
    replayed_until: f64,
    /// Older messages are from when the person had the tab.
    pub(crate) private_until: f64,
}

impl Default for Recorder {
    fn default() -> Self {
        Self {
            console: Ring::default(),
            requests: Requests::default(),
            noted: Ring::default(),
            origins: Origins::default(),
            sessions: Sessions::default(),
            recording_until: None,
            attached_at: time(Timestamp::now().as_millisecond() as f64),
            newest: 0.0,
            replayed_until: 0.0,
            private_until: 0.0,
        }
    }
}

/// As much of an event as says when it happened, and where.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Envelope {
    timestamp: f64,
    execution_context_id: Option<i64>,
    r#type: String,
    source: String,
    network_request_id: String,
    frame_id: String,
    url: String,
    parent_id: Option<String>,
    frame: Option<Box<Envelope>>,
    #[serde(alias = "exceptionDetails")]
    entry: Option<Box<Envelope>>,
}

#[derive(Deserialize)]
struct Created {
    context: Context,
}

impl Recorder {
    pub(super) fn apply(&mut self, state: &State, session: Option<&str>, method: &str, params: &str) -> Option<()> {
        let envelope = || serde_json::from_str::<Envelope>(params).ok();
        match method.split_once('.')? {
            ("Runtime", "consoleAPICalled") => self.log(state, session, Source::Console, params)?,
            ("Runtime", "exceptionThrown") => self.log(state, session, Source::Exception, params)?,
            ("Log", "entryAdded") => self.log(state, session, Source::Browser, params)?,
            ("Runtime", "executionContextCreated") => {
                self.origins.context_created(session, serde_json::from_str::<Created>(params).ok()?.context);
            }
            ("Runtime", "executionContextDestroyed") => {
                self.origins.context_destroyed(session, envelope()?.execution_context_id?);
            }
            ("Runtime", "executionContextsCleared") => {
                self.origins.session_cleared(session);
                if session.is_none() {
                    self.origins.arriving = self.origins.heading.clone();
                    self.replayed_until = self.newest;
                }
            }
            ("Page", "frameStartedNavigating") => {
                let Envelope { frame_id, url, .. } = envelope()?;
                if frame_id == state.main {
                    self.origins.heading = Some(url);
                }
            }
            ("Page", "frameNavigated") => {
                self.origins.frames_changed();
                if session.is_none() && envelope()?.frame?.parent_id.is_none() {
                    (self.origins.heading, self.origins.arriving, self.replayed_until) = (None, None, 0.0);
                }
            }
            ("Network", name) if Requests::follows(name) && self.sessions.hears(session) => {
                self.request(state, session, name, serde_json::from_str(params).ok()?);
            }
            ("Page", "screencastFrame") => {}
            ("Page" | "Target", _) => self.origins.frames_changed(),
            _ => {}
        }
        Some(())
    }

    /// Chrome took the debugger off for a moment, and will replay messages that are here already.
    pub(super) fn expect_replay(&mut self) {
        self.replayed_until = self.newest;
        self.origins = Origins::default();
    }

    pub(super) fn start(&mut self, now: Instant) {
        self.recording_until = Some(now + *crate::engine::DETACH_AFTER * RECORDING);
    }

    /// Every debug call restarts a recording's hour.
    pub(super) fn touch(&mut self, now: Instant) {
        if self.remaining(now).is_some() {
            self.start(now);
        }
    }

    pub(super) fn remaining(&self, now: Instant) -> Option<Duration> {
        self.recording_until.filter(|until| *until > now).map(|until| until - now)
    }

    pub(super) fn base(&self, tab_id: TabId) -> Base {
        Base {
            tab_id,
            attached_at: Some(self.attached_at.clone()),
            recording: self.remaining(Instant::now()).is_some(),
            dropped: self.console.counts().dropped + self.requests.ring.counts().dropped,
        }
    }

    pub(super) fn status(&self, tab_id: TabId, now: Instant) -> TabStatus {
        TabStatus {
            base: self.base(tab_id),
            remaining_ms: self.remaining(now).map(|remaining| remaining.as_millis() as u64),
            console: self.console.counts(),
            network: self.requests.ring.counts(),
        }
    }

    fn log(&mut self, state: &State, session: Option<&str>, source: Source, params: &str) -> Option<()> {
        let outer: Envelope = serde_json::from_str(params).ok()?;
        let inner = outer.entry.as_deref().unwrap_or(&outer);
        let timestamp = outer.timestamp.max(inner.timestamp);
        if timestamp <= self.replayed_until.max(self.private_until)
            || inner.source == "worker"
            || inner.r#type == "endGroup"
        {
            return None;
        }
        self.newest = self.newest.max(timestamp);
        let origin = match (inner.execution_context_id, self.requests.find(&inner.network_request_id)) {
            (_, Some(exchange)) => exchange.origin.clone(),
            (Some(context), None) => {
                let sender = self.origins.sender(session, context)?;
                self.origins.of(state, sender)
            }
            (None, None) => self.origins.of(state, Sender::Session(session.map(Into::into))),
        };
        self.console.push(Message::new(origin, session, source, params)?);
        Some(())
    }

    fn request(&mut self, state: &State, session: Option<&str>, name: &str, event: network::Event) {
        let cause = event.initiator.request_id.as_ref().and_then(|request| self.requests.find(request));
        let inherited = cause.map(|exchange| exchange.origin.clone());
        self.requests.apply(name, session, event, |event| {
            let is_document = event.r#type == "Document";
            let sender = match &event.frame_id {
                // An iframe's document is requested by its parent.
                Some(id) => {
                    let parent = state.frames.get(id).and_then(|frame| frame.parent.as_ref());
                    Sender::Frame(parent.filter(|_| is_document).unwrap_or(id).clone())
                }
                None => Sender::Session(session.map(Into::into)),
            };
            let origin = inherited.unwrap_or_else(|| self.origins.of(state, sender));
            let mut exchange = Exchange::new(event, session, origin);
            exchange.is_navigation = exchange.record.r#type == ResourceType::Document
                && event.frame_id.as_ref().is_none_or(|id| state.frames.get(id).is_none_or(|at| at.parent.is_none()));
            if exchange.is_navigation {
                self.origins.heading = Some(exchange.record.url.clone());
            }
            exchange.page_loader = match state.frames.get(&state.main) {
                Some(main) if !exchange.is_navigation && self.origins.arriving.is_none() => main.loader.clone(),
                _ => event.loader_id.clone(),
            };
            exchange
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_ends_an_hour_after_the_last_debug_call() {
        let (mut recorder, now) = (Recorder::default(), Instant::now());
        let after = |minutes: u64| now + Duration::from_secs(minutes * 60);
        recorder.touch(now);
        assert_eq!(recorder.remaining(now), None);
        recorder.start(now);
        recorder.touch(after(59));
        assert_eq!(recorder.remaining(after(118)), Some(Duration::from_secs(60)));
        recorder.touch(after(119));
        assert_eq!(recorder.remaining(after(119)), None);
    }
}
