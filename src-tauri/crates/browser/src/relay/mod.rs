//! The link through the extension, which relays CDP and a fixed list of `chrome.*` calls.

mod frames;
mod lending;

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use sctl_api::{Code, Error, Result, TabId};
use sctl_wire::socket::{self, Socket};
use serde::de::DeserializeOwned;
use serde_json::{Value, json, value::RawValue};
use tokio::sync::{Notify, oneshot};

use self::frames::Message;
pub(crate) use self::frames::{BrowserEvent, Command};
pub use self::{
    frames::{Display, Notice, Part},
    lending::{DownloadEnd, News},
};
use crate::{
    cdp::{Event, Link, LinkError, Listener, Pending},
    direct::{Direct, UNSUPPORTED},
};

/// The extension speaks every 20 s.
const SILENCE_LIMIT: Duration = Duration::from_secs(65);
/// A browser that has not taken this much is stuck, and further commands are refused.
const MAX_UNSENT_BYTES: usize = 128 * 1024 * 1024;
const STUCK: &str = "the browser has stopped taking commands";
/// Chrome's answer to a worker that it is stopping, whose socket is about to close.
const WORKER_STOPPING: &str = "No SW";
const CDP_VERSION: &str = "1.3";

type Outcome = std::result::Result<Box<RawValue>, LinkError>;

#[derive(Clone)]
pub struct Relay(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Takes the commands in place of an extension, in a managed browser.
    direct: Option<Arc<Direct>>,
    /// The `chrome.*` calls that this copy of the extension has.
    methods: Vec<String>,
    /// Those that it knows and its browser has no API for.
    lacks: Vec<String>,
    state: Mutex<State>,
    has_unsent: Notify,
}

#[derive(Default)]
struct State {
    closed: bool,
    last_id: u64,
    /// A JSON array that lacks its closing bracket. Whatever gathers here travels as one frame.
    unsent: Vec<u8>,
    awaited: HashMap<u64, oneshot::Sender<Outcome>>,
    thens: HashMap<u64, lending::Then>,
    borrower: Option<lending::Borrower>,
    listeners: HashMap<TabId, Arc<dyn Listener>>,
    /// Dropped when their tab closes.
    mourners: HashMap<TabId, oneshot::Sender<()>>,
    /// Rises whenever the person's active tab may have changed.
    focus_epoch: u64,
}

impl Relay {
    pub fn new(methods: Vec<String>, lacks: Vec<String>) -> Self {
        Self(Arc::new(Shared { methods, lacks, ..Shared::default() }))
    }

    pub(crate) fn over(direct: Arc<Direct>) -> Self {
        Self(Arc::new(Shared { direct: Some(direct), ..Shared::default() }))
    }

    /// Carries frames until the socket ends or the future is dropped. The link is closed from then on.
    pub async fn run(&self, socket: Socket, mut on_notice: impl FnMut(Notice)) {
        let _close = CloseOnDrop(self);
        let (mut sink, mut frames) = socket.split();
        let write = async {
            loop {
                self.0.has_unsent.notified().await;
                let mut batch = std::mem::take(&mut self.0.state.lock().unsent);
                if !batch.is_empty() {
                    batch.push(b']');
                    let Ok(batch) = String::from_utf8(batch) else { return };
                    let Ok(()) = sink.send(batch.into()).await else { return };
                }
            }
        };
        let read = async {
            while let Ok(Ok(text)) = tokio::time::timeout(SILENCE_LIMIT, socket::next_text(&mut frames)).await {
                for message in text.split('\n') {
                    match self.receive(message) {
                        Ok(notice) => notice.into_iter().for_each(&mut on_notice),
                        Err(cause) => tracing::debug!("a message was skipped: {:?}", cause.classify()),
                    }
                }
            }
        };
        tokio::select! {
            () = write => {}
            () = read => {}
        }
    }

    /// Calls one of the extension's `chrome.*` functions.
    pub async fn chrome<T: DeserializeOwned>(&self, function: &str, arguments: Value) -> Result<T> {
        self.chrome_list(function, arguments, Part::default()).await
    }

    /// Likewise, for a function that gives an array of which only a part is wanted.
    pub async fn chrome_list<T: DeserializeOwned>(&self, function: &str, arguments: Value, part: Part) -> Result<T> {
        if self.0.lacks.iter().any(|method| method == function) {
            return Err(Code::Unsupported
                .error(format!("this browser has no chrome.{function}; use one that has, such as Chrome")));
        }
        if self.0.direct.is_none() && !self.0.methods.iter().any(|method| method == function) {
            return Err(Code::MethodNotFound.error(format!(
                "this browser's sctl extension is too old for {function}. Update it, and reload it on the extensions page"
            )));
        }
        match self.request(|id| Command::Call { id, call: function, args: arguments, part }).await {
            Ok(result) => serde_json::from_str(result.get()).map_err(Error::internal),
            Err(LinkError::Refused(reason)) if reason == UNSUPPORTED => Err(Code::Unsupported
                .error(format!("a managed browser has no chrome.{function}; that needs a paired browser"))),
            Err(LinkError::Refused(reason)) if reason.starts_with("No tab with id") => {
                Err(Code::NotFound.error(format!("{reason} It may have been closed; list the tabs to find another")))
            }
            Err(LinkError::Refused(reason)) if reason.starts_with("No ") && reason.contains("window") => {
                Err(Code::NotFound.error(format!("{reason} List the windows to find another")))
            }
            Err(LinkError::Refused(reason)) => Err(Error::invalid(format!("the browser refused: {reason}"))),
            Err(LinkError::Closed) => Err(Code::OperationExpired.error(
                "the browser disconnected during the call, which may already have happened. Look before you repeat it",
            )),
        }
    }

    pub fn show(&self, state: &Display) {
        self.queue(&mut self.0.state.lock(), &Command::Show { state });
    }

    /// Ends when the tab closes or the link does. It serves one waiter for each tab.
    pub fn until_closed(&self, tab: TabId) -> impl Future + use<> {
        let (mourner, closed) = oneshot::channel();
        self.0.state.lock().mourners.insert(tab, mourner);
        closed
    }

    pub fn unanswered(&self) -> usize {
        self.0.state.lock().awaited.len()
    }

    /// While this stays the same, so does the person's active tab.
    pub fn focus_epoch(&self) -> u64 {
        self.0.state.lock().focus_epoch
    }

    pub(crate) fn call(&self, call: &str, args: Value) -> Pending {
        self.request(|id| Command::Call { id, call, args, part: Part::default() })
    }

    fn request<'a>(&self, command: impl FnOnce(u64) -> Command<'a>) -> Pending {
        if let Some(direct) = &self.0.direct {
            return direct.take(command(0));
        }
        let (done, outcome) = oneshot::channel();
        let mut state = self.0.state.lock();
        state.last_id += 1;
        let id = state.last_id;
        if state.unsent.len() > MAX_UNSENT_BYTES {
            let _ = done.send(Err(LinkError::Refused(STUCK.into())));
        } else if !state.closed {
            state.awaited.insert(id, done);
            self.queue(&mut state, &command(id));
        }
        let forget = ForgetOnDrop(self.clone(), id);
        Box::pin(async move {
            let _forget = forget;
            outcome.await.unwrap_or(Err(LinkError::Closed))
        })
    }

    fn queue(&self, state: &mut State, command: &Command<'_>) {
        state.unsent.push(if state.unsent.is_empty() { b'[' } else { b',' });
        serde_json::to_writer(&mut state.unsent, command).expect("commands have string keys and serialize");
        self.0.has_unsent.notify_one();
    }

    fn receive(&self, text: &str) -> serde_json::Result<Option<Notice>> {
        match serde_json::from_str(text)? {
            Message { id: Some(id), result, error, .. } => {
                let outcome = match error {
                    None => Ok(result.unwrap_or(RawValue::NULL)),
                    Some(reason) if reason == WORKER_STOPPING => Err(LinkError::Closed),
                    Some(reason) => Err(LinkError::Refused(reason)),
                };
                let mut state = self.0.state.lock();
                let (awaited, then) = (state.awaited.remove(&id), state.thens.remove(&id));
                drop(state);
                if let Some(done) = awaited {
                    let _ = done.send(outcome.map(RawValue::to_owned));
                } else if let Some(then) = then {
                    then(outcome);
                }
            }
            Message { tab_id: Some(tab), session_id: session, method: Some(method), params, .. } => {
                self.tell(tab, Event::Cdp { session, method, params: params.unwrap_or(RawValue::NULL) });
            }
            _ => return Ok(self.on_event(serde_json::from_str(text)?)),
        }
        Ok(None)
    }

    pub(crate) fn on_event(&self, event: BrowserEvent<'_>) -> Option<Notice> {
        match event {
            BrowserEvent::Detached { tab_id, reason } => {
                let listener = self.0.state.lock().listeners.remove(&tab_id);
                listener?.event(Event::Detached { reason: &reason });
            }
            BrowserEvent::TabOpened { tab_id, opener_tab_id, ago } => {
                if ago.is_none() {
                    self.tell(opener_tab_id, Event::OpenedTab(tab_id));
                }
                return Some(Notice::TabOpened { tab: tab_id, opener: opener_tab_id, ago });
            }
            BrowserEvent::TabReplaced { tab_id: tab, former_tab_id: former } => {
                return Some(Notice::TabReplaced { tab, former });
            }
            BrowserEvent::Download { download_id: id, url, filename } => {
                let listeners: Vec<_> = self.0.state.lock().listeners.values().cloned().collect();
                listeners
                    .iter()
                    .for_each(|listener| listener.event(Event::Download { id, url: &url, filename: &filename }));
            }
            BrowserEvent::TabActivated | BrowserEvent::WindowFocused => self.0.state.lock().focus_epoch += 1,
            BrowserEvent::News { news } => {
                let borrower = self.0.state.lock().borrower.clone();
                borrower?(news);
            }
            BrowserEvent::TabRemoved { tab_id } => {
                self.0.state.lock().mourners.remove(&tab_id);
                return Some(Notice::TabRemoved(tab_id));
            }
            BrowserEvent::Answer { prompt_id, answer } => return Some(Notice::Answer { prompt: prompt_id, answer }),
            BrowserEvent::Pause { paused } => return Some(Notice::Pause(paused)),
            BrowserEvent::Alive => {}
        }
        None
    }

    pub(crate) fn close(&self) {
        let state = std::mem::replace(&mut *self.0.state.lock(), State { closed: true, ..State::default() });
        state.listeners.values().for_each(|listener| listener.event(Event::Detached { reason: "browser_gone" }));
    }

    /// The lock is not held meanwhile, since a listener may send commands.
    pub(crate) fn tell(&self, tab: TabId, event: Event<'_>) {
        let listener = self.0.state.lock().listeners.get(&tab).cloned();
        if let Some(listener) = listener {
            listener.event(event);
        }
    }
}

impl Link for Relay {
    fn attach(&self, tab: TabId, listener: Arc<dyn Listener>) -> Pending {
        let _replaced = self.0.state.lock().listeners.insert(tab, listener.clone());
        let attached = self.call("debugger.attach", json!([{"tabId": tab}, CDP_VERSION]));
        let relay = self.clone();
        Box::pin(async move {
            attached
                .await
                .inspect_err(|_| relay.0.state.lock().listeners.retain(|_, known| !Arc::ptr_eq(known, &listener)))
        })
    }

    fn send(&self, tab_id: TabId, session_id: Option<&str>, method: &str, params: Value) -> Pending {
        self.request(|id| Command::Cdp { id, tab_id, session_id, method, params })
    }

    fn detach(&self, tab: TabId) -> Pending {
        // Dropped outside the lock: a listener may own commands that are still awaited.
        let _listener = self.0.state.lock().listeners.remove(&tab);
        self.call("debugger.detach", json!([{"tabId": tab}]))
    }

    fn activate(&self, tab: TabId) -> Pending {
        self.call("tabs.update", json!([tab, {"active": true}]))
    }

    fn evict_foreign_frames(&self, tab: TabId) -> Pending {
        self.call("frames.evict", json!([tab]))
    }
}

struct ForgetOnDrop(Relay, u64);

impl Drop for ForgetOnDrop {
    fn drop(&mut self) {
        self.0.0.state.lock().awaited.remove(&self.1);
    }
}

struct CloseOnDrop<'a>(&'a Relay);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.close();
    }
}
