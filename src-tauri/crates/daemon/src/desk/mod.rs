//! Each client's managed browser: launched for it, launched again if it dies, and closed when the client leaves.

mod running;

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use futures_util::future::join_all;
use parking_lot::Mutex;
use sctl_api::{Code, Reply, Result};
use sctl_browser::managed::Launch;
use sctl_wire::control::{CurrentTab, FromDaemon};
use tokio::sync::watch;

use self::running::Running;
use crate::{hub::Hub, online::Online, pipeline::Origin};

/// A client keeps its default tabs across a restart of the daemon. Under this name, which is no browser's ID, it also
/// keeps whether it has chosen a managed browser, so that a restart does not move it to the person's.
const CHOICE: &str = "managed";

#[derive(Default)]
pub struct Desk {
    /// In a process of its own, how every client's browser is launched at its first need.
    standalone: Option<Launch>,
    /// By the client's session.
    seats: Mutex<HashMap<String, Arc<Seat>>>,
    /// Each browser has a receiver until it is closed and recorded as such.
    unclosed: watch::Sender<()>,
}

/// What sets a managed browser apart from a paired one.
pub struct Managed {
    pub headed: bool,
    /// sctl launched it, so none of its tabs is anybody else's.
    pub launched: bool,
    /// Where nobody can be asked, the folder whose files may be used.
    pub free_folder: Option<PathBuf>,
}

struct Seat {
    launch: Mutex<Launch>,
    /// Locked while it is launched or closed.
    running: tokio::sync::Mutex<Option<Running>>,
}

/// The browser that a call goes to.
pub struct Chosen {
    pub online: Arc<Online>,
    /// Its predecessor died since the client's last call.
    pub relaunched: bool,
}

impl Desk {
    pub fn standalone(launch: Launch) -> Self {
        Self { standalone: Some(launch), ..Self::default() }
    }

    pub fn is_standalone(&self) -> bool {
        self.standalone.is_some()
    }

    /// The client's managed browser, if that is its default.
    pub async fn default_of(&self, hub: &Arc<Hub>, origin: &Origin<'_>) -> Result<Option<Chosen>> {
        if self.is_standalone() || self.seat(&origin.visitor.session).is_some() {
            return self.launch(hub, &origin.visitor.session, None).await.map(Some);
        }
        match origin.current.iter().any(|current| current.browser == CHOICE && current.chosen) {
            false => Ok(None),
            true => Err(Code::BrowserOffline.error(
                "this client's managed browser closed when sctl stopped. Call browser_open for a new one, or \
                 browser_close to work in the person's browser",
            )),
        }
    }

    /// No effect if it is open.
    pub async fn open(&self, hub: &Arc<Hub>, origin: &Origin<'_>, headed: Option<bool>) -> Result<()> {
        // A client whose browser fails to start has still not chosen the person's.
        remember_choice(origin, true);
        self.launch(hub, &origin.visitor.session, headed).await.map(drop)
    }

    pub async fn close(&self, origin: &Origin<'_>) {
        remember_choice(origin, false);
        self.leave(&origin.visitor.session).await;
    }

    /// The ID of the session's browser, alive or dead.
    pub async fn id_of(&self, session: &str) -> Option<String> {
        Some(self.seat(session)?.running.lock().await.as_ref()?.online.id.clone())
    }

    pub async fn leave(&self, session: &str) {
        let Some(seat) = self.seats.lock().remove(session) else { return };
        if let Some(running) = seat.running.lock().await.take() {
            running.close().await;
        }
    }

    /// Closes the session's browser, without waiting for that.
    pub fn abandon(&self, session: &str) {
        self.seats.lock().remove(session);
    }

    pub async fn close_all(&self) {
        let sessions: Vec<_> = self.seats.lock().keys().cloned().collect();
        join_all(sessions.iter().map(|session| self.leave(session))).await;
        self.unclosed.closed().await;
    }

    fn seat(&self, session: &str) -> Option<Arc<Seat>> {
        self.seats.lock().get(session).cloned()
    }

    async fn launch(&self, hub: &Arc<Hub>, session: &str, headed: Option<bool>) -> Result<Chosen> {
        let take_seat = || {
            let usual =
                self.standalone.clone().unwrap_or_else(|| Launch { cdp_url: None, ..Launch::from_env(false, None) });
            Arc::new(Seat { launch: usual.into(), running: None.into() })
        };
        let seat = self.seats.lock().entry(session.into()).or_insert_with(take_seat).clone();
        let mut slot = seat.running.lock().await;
        if let Some(running) = slot.as_ref().filter(|running| running.is_alive()) {
            return Ok(Chosen { online: running.online.clone(), relaunched: false });
        }
        let relaunched = slot.is_some();
        if let Some(dead) = slot.take() {
            dead.close().await;
        }
        headed.inspect(|&headed| seat.launch.lock().headed = headed);
        let launch = seat.launch.lock().clone();
        let running = slot.insert(Running::start(hub, &launch).await?);
        Ok(Chosen { online: running.online.clone(), relaunched })
    }
}

/// The client must not take the new browser's blank tab for its page.
pub fn tell_of_relaunch(result: Result<Reply>) -> Result<Reply> {
    const NOTICE: &str = "The managed browser had died and was launched again, without its tabs and cookies.";
    let mut reply = result.map_err(|error| error.code.error(format!("{}. {NOTICE}", error.message)))?;
    reply.add("notice", NOTICE)?;
    Ok(reply)
}

fn remember_choice(origin: &Origin<'_>, chosen: bool) {
    let _ = origin.outbox.send(FromDaemon::Current(CurrentTab {
        browser: CHOICE.into(),
        tab: 0,
        started_at: None,
        chosen,
        agent: None,
    }));
}
