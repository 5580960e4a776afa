//! An attached tab.

mod attach;
mod events;
pub(crate) mod state;
#[cfg(test)]
mod tests;

use std::{
    hash::{BuildHasher, RandomState},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use sctl_api::{Error, TabId};
use sctl_browser::cdp::{Event, Link, Listener};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::sync::Notify;

use self::{
    events::Followup,
    state::{State, Status},
};
use crate::{
    Options, debug,
    fault::{self, Result},
    read,
};

pub(crate) struct Tab {
    pub id: TabId,
    pub link: Arc<dyn Link>,
    pub options: Options,
    /// Names the isolated world, and the events between the agent and its probe. No page can guess it.
    pub channel: String,
    pub state: Mutex<State>,
    pub reader: Mutex<read::State>,
    /// Where both are held, `state` is locked first.
    pub recorder: Mutex<debug::Recorder>,
    changed: Notify,
    this: Weak<Self>,
}

impl Tab {
    pub fn new(id: TabId, link: Arc<dyn Link>, options: Options) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            id,
            link,
            options,
            channel: format!("sctl{:x}", RandomState::new().hash_one(id)),
            state: Mutex::default(),
            reader: Mutex::default(),
            recorder: Mutex::default(),
            changed: Notify::new(),
            this: this.clone(),
        })
    }

    /// Queues a command now. The future only waits for its result.
    pub fn send<T: DeserializeOwned>(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let pending = self.link.send(self.id, session, method, params);
        async move { Ok(serde_json::from_str(pending.await?.get()).map_err(Error::internal)?) }
    }

    /// Queues a command for the top-level target, whose result says only that it ran.
    pub fn command(&self, method: &str, params: Value) -> impl Future<Output = Result<IgnoredAny>> + Send + use<> {
        self.send(None, method, params)
    }

    /// Queues a command whose outcome does not matter.
    pub fn post(&self, session: Option<&str>, method: &str, params: Value) {
        drop(self.link.send(self.id, session, method, params));
    }

    pub async fn until<T>(&self, mut check: impl FnMut(&State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = check(&self.state.lock()) {
                return found;
            }
            changed.await;
        }
    }

    /// Ends with the first event after this call.
    pub fn next_event(&self) -> impl Future<Output = ()> {
        self.changed.notified()
    }

    pub fn is_live(&self) -> bool {
        matches!(self.state.lock().status, Status::Live)
    }

    /// Tells whether it started a screencast.
    pub fn keep_rendering(&self) -> bool {
        let starts = !std::mem::replace(&mut self.state.lock().rendering, true);
        if starts {
            self.post(None, "Page.startScreencast", sctl_browser::cdp::tiny_screencast());
        }
        starts
    }

    /// Stops what costs battery.
    pub fn rest(&self) {
        let mut state = self.state.lock();
        state.covered = false;
        if std::mem::take(&mut state.rendering) {
            self.post(None, "Page.stopScreencast", json!({}));
        }
    }

    fn set_status(&self, status: Status) {
        {
            let mut state = self.state.lock();
            if matches!(state.status, Status::Ended(_)) {
                return;
            }
            if matches!(status, Status::Ended(_)) {
                state.frames = Default::default();
            }
            state.status = status;
        }
        self.changed.notify_waiters();
        (self.options.on_change)();
    }
}

impl Listener for Tab {
    fn event(&self, event: Event<'_>) {
        match event {
            Event::Cdp { session, method, params } => {
                debug::observe(self, session, method, params);
                let followup = self.state.lock().apply(session, method, params);
                if followup == Followup::Moved && self.state.lock().rigged {
                    crate::vault::note_script(self);
                }
                match followup {
                    Followup::Ignore => return,
                    Followup::Wake => {}
                    Followup::Moved => {
                        debug::note_navigation(self);
                        (self.options.on_change)();
                    }
                    Followup::Restored => {
                        self.adopt_again();
                        debug::note_navigation(self);
                        (self.options.on_change)();
                    }
                    Followup::Crashed => drop(self.release(fault::crashed())),
                    Followup::StartSession(session) => {
                        drop(self.start_session(Some(&session)));
                        self.adopt_later(Some(session));
                    }
                }
            }
            Event::Detached { reason } => self.set_status(match reason {
                "target_closed" => Status::Lost,
                "canceled_by_user" => Status::Ended(fault::detached("the person dismissed the debugging bar")),
                "browser_gone" => Status::Ended(fault::detached("the browser went away")),
                _ => Status::Ended(fault::detached("the browser let go of it")),
            }),
            Event::OpenedTab(tab) => self.state.lock().seen.opened = Some(tab),
            Event::Download { id, url, filename } => self.state.lock().download_began(id, url, filename),
        }
        self.changed.notify_waiters();
    }
}
