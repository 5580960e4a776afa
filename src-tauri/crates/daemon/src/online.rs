//! A browser while it is connected, and what the daemon notes about its tabs.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sctl_api::{Code, Millis, Result, TabId};
use sctl_browser::{relay::Relay, tabs};
use sctl_page::{Engine, Options};
use tokio_util::sync::CancellationToken;

use crate::{clock, desk::Managed, hub::Hub};

/// An agent retries a call that was cut off, so a stopped tab stays shut for this long.
const STOP_TIME: Duration = Duration::from_secs(60);

pub struct Online {
    pub id: String,
    pub relay: Relay,
    pub engine: Engine,
    /// Of our own extension's pages.
    pub origin: Option<String>,
    /// It can show no approval window.
    pub headless: bool,
    pub managed: Option<Managed>,
    pub connected_at: String,
    /// By its own clock. Its tab IDs mean nothing in a run that began at another time.
    pub started_at: Millis,
    pub hang_up: CancellationToken,
    pub tabs: Mutex<TabNotes>,
}

#[derive(Default)]
pub struct TabNotes {
    pub opened_by: HashMap<TabId, String>,
    pub last_used_by: HashMap<TabId, String>,
    /// When the person stopped the work on a tab.
    stopped: HashMap<TabId, Instant>,
    /// The person's active tab, as of this focus epoch.
    active: Option<(u64, TabId)>,
}

impl Online {
    pub fn new(hub: &Hub, id: String, relay: Relay, managed: Option<Managed>) -> Self {
        let (refs, changes) = (hub.refs.clone(), hub.changes.clone());
        let options = Options {
            follows_window: managed.as_ref().is_some_and(|managed| managed.headed),
            next_ref: Arc::new(move || refs.next()),
            on_change: Arc::new(move || changes.announce()),
            secrecy: hub.vault.secrecy(&id),
        };
        Self {
            engine: Engine::new(Arc::new(relay.clone()), options),
            connected_at: clock::now_rfc3339(),
            started_at: 0,
            hang_up: CancellationToken::new(),
            tabs: Mutex::default(),
            origin: None,
            headless: managed.is_some(),
            managed,
            id,
            relay,
        }
    }

    /// The person's active tab. The browser is asked only if it has reported a change.
    pub async fn active_tab(&self) -> Result<TabId> {
        if let Some(tab) = self.remembered_active_tab() {
            return Ok(tab);
        }
        let epoch = self.relay.focus_epoch();
        let tab = tabs::active(&self.relay).await?.tab_id;
        self.tabs.lock().active = Some((epoch, tab));
        Ok(tab)
    }

    /// The person's active tab if it is known now. If not, it is looked up for the next time.
    pub fn known_active_tab(self: &Arc<Self>) -> Option<TabId> {
        self.remembered_active_tab().or_else(|| {
            let this = self.clone();
            tokio::spawn(async move { this.active_tab().await.is_ok() });
            None
        })
    }

    fn remembered_active_tab(&self) -> Option<TabId> {
        let epoch = self.relay.focus_epoch();
        self.tabs.lock().active.filter(|(known_at, _)| *known_at == epoch).map(|(_, tab)| tab)
    }

    pub fn is_opened_by(&self, tab: TabId, client: &str) -> bool {
        self.tabs.lock().opened_by.get(&tab).is_some_and(|opener| opener == client)
    }

    /// The person's Stop: ends the calls on a tab, and takes the debugger off it.
    pub async fn stop(&self, tab: TabId) {
        self.tabs.lock().stopped.insert(tab, Instant::now());
        self.engine.detach(tab).await;
    }

    pub fn check_not_stopped(&self, tab: TabId) -> Result<()> {
        match self.tabs.lock().stopped.get(&tab) {
            Some(at) if at.elapsed() < STOP_TIME => Err(Code::UserRejected
                .error(format!("the person has just stopped the work on tab {tab}. Ask them before you go on"))),
            _ => Ok(()),
        }
    }

    pub fn tab_closed(&self, tab: TabId) {
        let mut notes = self.tabs.lock();
        notes.opened_by.remove(&tab);
        notes.stopped.remove(&tab);
        notes.last_used_by.remove(&tab);
        notes.active.take_if(|(_, active)| *active == tab);
    }
}
