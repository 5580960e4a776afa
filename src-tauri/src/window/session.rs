//! What lasts as long as the window is open: its subscription, and the pairing window that it opened.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use sctl_api::Result;
use sctl_daemon::Console;
use serde::Serialize;
use tauri::{async_runtime::JoinHandle, ipc::Channel};
use tokio::sync::watch;
use ts_rs::TS;

use super::Page;
use crate::app::{App, AppState};

/// However busy the agents are, the window hears of each kind of change no more often than this.
const UPDATE_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Update {
    State {
        state: Box<AppState>,
    },
    /// The audit log has changed.
    Activity,
    GoTo {
        page: Page,
    },
}

#[derive(Default)]
pub struct Session {
    pub(super) opening: Mutex<()>,
    wanted_page: watch::Sender<Option<Page>>,
    feed: Mutex<Option<JoinHandle<()>>>,
    /// A pairing window opened by `sctl connect` is not the app's to close.
    pairing: AtomicBool,
}

impl Session {
    pub(super) fn go_to(&self, page: Option<Page>) {
        self.wanted_page.send_replace(page);
    }

    /// Sends the page to start on, the state, and from then on every change.
    pub(super) fn feed(&self, app: &App, updates: Channel<Update>, first_page: Page) {
        let (mut states, mut activity, mut pages) =
            (app.subscribe(), app.console.activity(), self.wanted_page.subscribe());
        let send = move |update| updates.send(update).is_ok();
        send(Update::GoTo { page: pages.borrow_and_update().unwrap_or(first_page) });
        let task = tauri::async_runtime::spawn(async move {
            let states = async {
                while states.next().await.is_some_and(|state| send(Update::State { state: state.into() })) {
                    tokio::time::sleep(UPDATE_INTERVAL).await;
                }
            };
            let activity = async {
                while activity.changed().await.is_ok() && send(Update::Activity) {
                    tokio::time::sleep(UPDATE_INTERVAL).await;
                }
            };
            let pages = async {
                while pages.changed().await.is_ok() && pages.borrow().is_none_or(|page| send(Update::GoTo { page })) {}
            };
            tokio::join!(states, activity, pages);
        });
        self.replace_feed(Some(task));
    }

    pub async fn open_pairing(&self, console: &Console) -> Result<()> {
        self.pairing.store(true, Ordering::Relaxed);
        console.open_pairing().await
    }

    pub async fn close_pairing(&self, console: &Console) -> Result<()> {
        if self.pairing.swap(false, Ordering::Relaxed) { console.close_pairing().await } else { Ok(()) }
    }

    pub(super) async fn end(&self, console: &Console) {
        self.replace_feed(None);
        if let Err(cause) = self.close_pairing(console).await {
            tracing::warn!("the pairing window stays open until its code expires: {cause}");
        }
    }

    fn replace_feed(&self, task: Option<JoinHandle<()>>) {
        if let Some(old) = std::mem::replace(&mut *self.feed.lock(), task) {
            old.abort();
        }
    }
}
