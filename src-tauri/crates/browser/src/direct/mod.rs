//! The link to a browser that has no extension: CDP itself, behind the same [`Relay`]. It does the extension's part,
//! and answers in the extension's words, so that nothing above it knows the difference.

mod calls;
mod channel;
mod targets;

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use sctl_api::TabId;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
use tokio::sync::{mpsc, oneshot, watch};

pub(crate) use self::channel::Channel;
use self::targets::Targets;
use crate::{
    cdp::{Event, LinkError, Pending},
    relay::{Command, Notice, Relay},
};

type Outcome<T = Box<RawValue>> = Result<T, LinkError>;

/// The refusal of a function that only an extension can do.
pub(crate) const UNSUPPORTED: &str = "only an extension can do that";
const DETACHED: &str = "Detached while handling command.";

/// What `chrome.debugger` keeps from a tab too. These reach the whole browser, or the disk.
const BEYOND_THE_TAB: [&str; 8] = [
    "Browser.",
    "Target.",
    "Extensions.",
    "PWA.",
    "Security.",
    "SystemInfo.",
    "Tethering.",
    "Page.setDownloadBehavior",
];
const EXCEPTIONS: [&str; 4] =
    ["Browser.getWindowForTarget", "Target.setAutoAttach", "Target.detachFromTarget", "Target.getTargetInfo"];

pub(crate) struct Direct {
    outbox: mpsc::UnboundedSender<String>,
    state: Mutex<State>,
    /// Tells that a tab has come, gone or moved on.
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    last_id: u64,
    /// With the session that each was sent to: Chrome does not answer for one that has ended.
    awaited: HashMap<u64, (Option<String>, oneshot::Sender<Outcome>)>,
    targets: Targets,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    id: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
    method: &'a str,
    #[serde(skip_serializing_if = "Value::is_null")]
    params: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    session_id: Option<&'a str>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

impl Direct {
    /// Also gives the commands to be written, for [`Direct::run`].
    pub fn new() -> (Arc<Self>, mpsc::UnboundedReceiver<String>) {
        let (outbox, queued) = mpsc::unbounded_channel();
        (Arc::new(Self { outbox, state: Mutex::default(), changed: watch::Sender::new(()) }), queued)
    }

    /// Carries messages until the channel ends or the future is dropped. The link is closed from then on.
    pub async fn run(
        &self,
        relay: &Relay,
        channel: Channel,
        queued: mpsc::UnboundedReceiver<String>,
        mut on_notice: impl FnMut(Notice),
    ) {
        // The queue is dropped first, so a command is either refused by it or among those cleared.
        let _close = CloseOnDrop(self, relay);
        let receive = |message: &[u8]| match serde_json::from_slice(message) {
            Ok(message) => self.receive(relay, message, &mut on_notice),
            Err(cause) => tracing::debug!("a message from the browser was skipped: {:?}", cause.classify()),
        };
        channel.carry(queued, receive).await;
    }

    /// Starts what the extension would be asked for.
    pub fn take(self: &Arc<Self>, command: Command<'_>) -> Pending {
        match command {
            Command::Cdp { tab_id, session_id, method, params, .. } => self.debug(tab_id, session_id, method, params),
            Command::Call { call, args, .. } => self.call(call, args),
            Command::Show { .. } | Command::RawCdp { .. } => refused("only a paired browser takes this"),
        }
    }

    /// Queues a command for the browser itself.
    pub fn browser<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Outcome<T>> + Send + use<T> {
        let pending = self.queue(&mut self.state.lock(), None, method, params);
        async move { serde_json::from_str(pending.await?.get()).map_err(|cause| LinkError::Refused(cause.to_string())) }
    }

    /// Evaluates an expression in a tab, whether or not it is being debugged.
    pub async fn evaluate(&self, tab: TabId, expression: &str) -> Outcome<Value> {
        let command = json!({"expression": expression, "returnByValue": true});
        Ok(self.aside(tab, "Runtime.evaluate", command).await?["result"]["value"].take())
    }

    /// The tabs and their URLs, from memory.
    pub fn tabs(&self) -> Vec<(TabId, String)> {
        self.state.lock().targets.tabs.iter().map(|tab| (tab.id, tab.url.clone())).collect()
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Waits until the browser has a tab.
    pub async fn first_tab(&self) -> Outcome<TabId> {
        self.until(|targets| targets.tabs.first().map(|tab| tab.id)).await
    }

    async fn until<T>(&self, look: impl Fn(&Targets) -> Option<T>) -> Outcome<T> {
        let mut changes = self.changes();
        loop {
            if let Some(found) = look(&self.state.lock().targets) {
                return Ok(found);
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = self.outbox.closed() => return Err(LinkError::Closed),
            }
        }
    }

    /// Sends one command to a tab, in a session of its own.
    async fn aside(&self, tab: TabId, method: &str, params: Value) -> Outcome<Value> {
        let session = self.open_session(tab).await?;
        let pending = self.queue(&mut self.state.lock(), Some(&session), method, params);
        let result = pending.await;
        drop(self.browser::<Value>("Target.detachFromTarget", json!({"sessionId": session})));
        Ok(serde_json::from_str(result?.get()).unwrap_or_default())
    }

    async fn open_session(&self, tab: TabId) -> Outcome<String> {
        let params = json!({"targetId": self.target(tab)?, "flatten": true});
        let attached: Value = self.browser("Target.attachToTarget", params).await?;
        Ok(attached["sessionId"].as_str().unwrap_or_default().into())
    }

    fn target(&self, tab: TabId) -> Outcome<String> {
        self.state.lock().targets.get(tab).map(|tab| tab.target.clone())
    }

    fn debug(&self, tab: TabId, child: Option<&str>, method: &str, params: Value) -> Pending {
        if BEYOND_THE_TAB.iter().any(|prefix| method.starts_with(prefix)) && !EXCEPTIONS.contains(&method) {
            return refused(r#"{"code":-32000,"message":"Not allowed"}"#);
        }
        let mut state = self.state.lock();
        match state.targets.session_for(tab, child, method) {
            Ok(session) => self.queue(&mut state, Some(&session), method, params),
            Err(error) => Box::pin(async { Err(error) }),
        }
    }

    fn queue(&self, state: &mut State, session_id: Option<&str>, method: &str, params: Value) -> Pending {
        let (done, outcome) = oneshot::channel();
        state.last_id += 1;
        let request = Request { id: state.last_id, session_id, method, params };
        if self.outbox.send(serde_json::to_string(&request).expect("commands have string keys")).is_ok() {
            state.awaited.insert(request.id, (session_id.map(Into::into), done));
        }
        Box::pin(async { outcome.await.unwrap_or(Err(LinkError::Closed)) })
    }

    fn receive(&self, relay: &Relay, message: Incoming<'_>, on_notice: impl FnMut(Notice)) {
        if let Some(id) = message.id {
            let Some((_, done)) = self.state.lock().awaited.remove(&id) else { return };
            let _ = done.send(match message.error {
                Some(error) => Err(LinkError::Refused(error.get().into())),
                None => Ok(message.result.unwrap_or(RawValue::NULL).to_owned()),
            });
            return;
        }
        let (method, params) = (message.method.unwrap_or_default(), message.params.unwrap_or(RawValue::NULL));
        let Some(session) = message.session_id else {
            let (news, ended) = self.state.lock().targets.apply(method, params);
            self.changed.send_replace(());
            news.into_iter().filter_map(|event| relay.on_event(event)).for_each(on_notice);
            return self.abandon(&ended, DETACHED);
        };
        let Some((tab, is_child, ended)) = self.state.lock().targets.follow(session, method, params) else { return };
        relay.tell(tab, Event::Cdp { session: is_child.then_some(session), method, params });
        self.abandon(&ended, targets::NO_SESSION);
    }

    /// Fails the commands of sessions that have ended.
    fn abandon(&self, sessions: &[String], reason: &str) {
        if sessions.is_empty() {
            return;
        }
        let mut state = self.state.lock();
        let lost = state.awaited.extract_if(|_, (session, _)| session.as_ref().is_some_and(|s| sessions.contains(s)));
        lost.for_each(|(_, (_, done))| drop(done.send(Err(LinkError::Refused(reason.into())))));
    }
}

fn refused(reason: &str) -> Pending {
    Box::pin(std::future::ready(Err(LinkError::Refused(reason.into()))))
}

struct CloseOnDrop<'a>(&'a Direct, &'a Relay);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.1.close();
        self.0.state.lock().awaited.clear();
    }
}
