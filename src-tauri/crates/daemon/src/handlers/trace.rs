use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use sctl_api::{
    Code, Result, catalogue,
    ops::trace::{
        ActionListing, CallListing, ConfirmAction, Confirmed, Digest, EventListing, EventsDigest, KEPT, ListCalls,
        PastCall, RecentActions, RecentEvents,
    },
    state::{AuditQuery, AuditRow},
};
use sctl_guard::Preview;

use super::{CallGate, Handler, Job, Run, handler};

/// A flow has a row for each step too, and those are passed over.
const ROWS_AT_ONCE: u32 = 1000;
const MOST_READS: usize = 10;
/// A dialog cuts a longer line in the middle.
const LINE_LENGTH: usize = 150;

pub fn handlers() -> Vec<Handler> {
    vec![
        handler::<ListCalls>(),
        handler::<ConfirmAction>(),
        handler::<RecentEvents>(),
        handler::<EventsDigest>(),
        handler::<RecentActions>(),
    ]
}

impl Run for ListCalls {
    async fn run(&self, job: &Job<'_>) -> Result<CallListing> {
        let is_tool = |row: &AuditRow| catalogue::find(&row.operation).is_some_and(|entry| entry.spec.set.is_some());
        let mut query =
            AuditQuery { client: Some(job.client().into()), limit: Some(ROWS_AT_ONCE), ..Default::default() };
        let mut rows = Vec::new();
        for _ in 0..MOST_READS {
            let older = job.hub().store.audit(query.clone()).await?;
            query.before = older.get(ROWS_AT_ONCE as usize - 1).map(|row| row.id);
            rows.extend(older.into_iter().filter(is_tool));
            if rows.len() >= KEPT || query.before.is_none() {
                break;
            }
        }
        let call = |AuditRow { operation: tool, at: timestamp, duration_ms, result_bytes, .. }| PastCall {
            tool,
            timestamp,
            duration_ms,
            result_bytes,
        };
        Ok(CallListing { calls: rows.into_iter().take(KEPT).rev().map(call).collect() })
    }
}

impl Run for ConfirmAction {
    async fn preview(&self, gate: &CallGate) -> Result<Preview> {
        if gate.hub.person.is_none() {
            return Err(Code::Unsupported.error(
                "this client cannot show a question, and the sctl app is not there to. Ask the person in your reply",
            ));
        }
        let note = "Allowing only tells it that you agree; it gains no permission. It says:".into();
        Ok(Preview { note, lines: self.message.trim().lines().flat_map(wrap).collect(), ..Preview::default() })
    }

    async fn run(&self, _job: &Job<'_>) -> Result<Confirmed> {
        Ok(Confirmed::YES)
    }
}

impl Run for RecentEvents {
    async fn run(&self, job: &Job<'_>) -> Result<EventListing> {
        let mut events = Vec::new();
        for browser in job.hub().browsers.online() {
            let gate = CallGate::new(job.gate.hub.clone(), Some(browser.clone()), job.client(), job.request);
            let tabs = browser.tabs.lock().last_used_by.clone();
            for (tab, _) in tabs.into_iter().filter(|(_, client)| client == job.client()) {
                events.extend(browser.engine.events(tab, &gate).await);
            }
        }
        events.sort_by_key(|event| event.timestamp);
        events.drain(..events.len().saturating_sub(KEPT));
        Ok(EventListing { events })
    }
}

impl Run for EventsDigest {
    async fn run(&self, job: &Job<'_>) -> Result<Digest> {
        /// Keyed, so that no guess at the events can be checked against it.
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let EventListing { events } = RecentEvents {}.run(job).await?;
        Ok(Digest { digest: (!events.is_empty()).then(|| HASHER.hash_one(&events)) })
    }
}

impl Run for RecentActions {
    async fn run(&self, job: &Job<'_>) -> Result<ActionListing> {
        Ok(ActionListing { actions: job.hub().replay.of(job.gate.screen()) })
    }
}

/// Breaks after a space where there is one.
fn wrap(line: &str) -> Vec<String> {
    let (mut rest, mut lines) = (line, Vec::new());
    while let Some((limit, _)) = rest.char_indices().nth(LINE_LENGTH) {
        let (first, later) = rest.split_at(rest[..limit].rfind(' ').map_or(limit, |space| space + 1));
        lines.push(first.into());
        rest = later;
    }
    lines.push(rest.into());
    lines
}
