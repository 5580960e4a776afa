//! Which clients are connected, and whether any is working.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sctl_api::state::ClientView;
use tokio::sync::Notify;

use crate::{
    clock,
    hub::{Changes, Hub},
};

/// An agent thinks between calls, and the tray should not flicker meanwhile.
const AFTERGLOW: Duration = Duration::from_secs(3);

pub struct Presence {
    changes: Changes,
    state: Mutex<State>,
    began_working: Notify,
}

#[derive(Default)]
struct State {
    clients: BTreeMap<u64, ClientView>,
    last_key: u64,
    calls: usize,
    last_call: Option<Instant>,
    working: bool,
}

/// Lists an MCP client until it is dropped.
pub struct Listed<'a>(&'a Presence, u64);

/// Counts as work until it is dropped.
pub struct Working<'a>(&'a Presence);

impl Presence {
    pub fn new(changes: Changes) -> Self {
        Self { changes, state: Mutex::default(), began_working: Notify::new() }
    }

    pub fn clients(&self) -> Vec<ClientView> {
        self.state.lock().clients.values().cloned().collect()
    }

    pub fn is_working(&self) -> bool {
        self.state.lock().working
    }

    /// The calls to browsers that are in flight, those that wait for the person included.
    pub fn calls(&self) -> usize {
        self.state.lock().calls
    }

    pub fn list(&self, label: String) -> Listed<'_> {
        let mut state = self.state.lock();
        state.last_key += 1;
        let key = state.last_key;
        state.clients.insert(key, ClientView { label, since: clock::now() });
        self.changes.announce();
        Listed(self, key)
    }

    pub fn work(&self) -> Working<'_> {
        let mut state = self.state.lock();
        state.calls += 1;
        if !std::mem::replace(&mut state.working, true) {
            self.began_working.notify_one();
            self.changes.announce();
        }
        Working(self)
    }

    /// Ends the spell of work if it is over, and otherwise says when to look again.
    fn rest(&self) -> Option<Duration> {
        let mut state = self.state.lock();
        let quiet = state.last_call.filter(|_| state.calls == 0).map_or(Duration::ZERO, |last| last.elapsed());
        let remaining = AFTERGLOW.checked_sub(quiet);
        state.working = remaining.is_some();
        remaining
    }
}

/// Notices when agents have gone quiet.
pub async fn watch_work(hub: Arc<Hub>) {
    loop {
        tokio::select! {
            () = hub.presence.began_working.notified() => {}
            // Nothing else would tell the app that the last claims have run out.
            () = clock::sleep_until(clock::now() + sctl_guard::CLAIM_LIFETIME) => {
                hub.changes.announce();
                continue;
            }
        }
        while let Some(remaining) = hub.presence.rest() {
            tokio::time::sleep(remaining).await;
        }
        hub.changes.announce();
        hub.trust.save_last_uses().await;
        hub.claims.save().await;
    }
}

impl Listed<'_> {
    pub fn relabel(&self, label: &str) {
        if let Some(client) = self.0.state.lock().clients.get_mut(&self.1).filter(|client| client.label != label) {
            client.label = label.into();
            self.0.changes.announce();
        }
    }
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.state.lock().clients.remove(&self.1);
        self.0.changes.announce();
    }
}

impl Drop for Working<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.calls -= 1;
        state.last_call = Some(Instant::now());
    }
}
