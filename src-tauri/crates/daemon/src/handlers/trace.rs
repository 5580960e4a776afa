use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use sctl_api::{
    Result, catalogue,
    ops::trace::{
        ActionListing, CallListing, Digest, EventListing, EventsDigest, KEPT, ListCalls, PastCall, RecentActions,
        RecentEvents,
    },
    state::{AuditQuery, AuditRow},
};

use super::{CallGate, Handler, Job, Run, handler};

/// A flow has a row for each step too, and those are passed over.
const ROWS_AT_ONCE: u32 = 1000;
const MOST_READS: usize = 10;

pub fn handlers() -> Vec<Handler> {
    vec![handler::<ListCalls>(), handler::<RecentEvents>(), handler::<EventsDigest>(), handler::<RecentActions>()]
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
