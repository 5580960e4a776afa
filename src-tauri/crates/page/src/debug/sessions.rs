//! Turns on a session's events, and hands them to the recorder.

use std::{collections::HashMap, time::Duration};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared, join_all},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{json, value::RawValue};
use tokio::time::{Instant, timeout};

use super::console::STACK_FRAMES;
use crate::tab::{Tab, state::State};

/// The extension lets go of a tab that gets no command for 10 minutes.
const HEARTBEAT: Duration = Duration::from_secs(60);
/// How long a busy frame gets to answer, before a call goes on without it.
const BRIEFLY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Sessions {
    listening: HashMap<Option<String>, Session>,
    waiting: Vec<Option<String>>,
    heartbeat: Option<Instant>,
}

struct Session {
    replayed: Shared<BoxFuture<'static, ()>>,
    /// The command that last let go of logged objects.
    release: Option<BoxFuture<'static, ()>>,
    /// Objects have been logged since that was sent.
    pins: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Child {
    session_id: String,
    #[serde(default)]
    waiting_for_debugger: bool,
    #[serde(default)]
    target_info: TargetInfo,
}

#[derive(Default, Deserialize)]
struct TargetInfo {
    r#type: String,
}

/// The last step in setting up a session. A new iframe is held until then, so that its first requests are seen.
pub(crate) fn begin(tab: &Tab, session: Option<&str>) {
    follow_requests(tab, session);
    if session.is_some() {
        tab.post(session, "Runtime.runIfWaitingForDebugger", json!({}));
    } else {
        let mut recorder = tab.recorder.lock();
        recorder.sessions = Sessions::default();
        recorder.expect_replay();
    }
}

pub(crate) fn follow_requests(tab: &Tab, session: Option<&str>) {
    let limits = json!({"maxPostDataSize": 1, "maxResourceBufferSize": 20 << 20, "maxTotalBufferSize": 100 << 20});
    tab.post(session, "Network.enable", limits);
}

pub(crate) fn is_recording(tab: &Tab) -> bool {
    tab.recorder.lock().remaining(Instant::now()).is_some()
}

/// Turns on the console, once. Chrome then replays it, so the session's frames must be known by now. If those that it
/// lies in are not, it waits for them.
pub(crate) fn listen(tab: &Tab, session: Option<&str>) {
    let state = tab.state.lock();
    let mut recorder = tab.recorder.lock();
    recorder.origins.frames_changed();
    let sessions = &mut recorder.sessions;
    sessions.waiting.push(session.map(Into::into));
    while let Some(index) = sessions.waiting.iter().position(|id| sessions.hears_parent_of(&state, id)) {
        let session = sessions.waiting.swap_remove(index);
        sessions.listening.entry(session).or_insert_with_key(|id| Session::start(tab, id.as_deref()));
    }
}

/// Hears each event before the tab's state does.
pub(crate) fn observe(tab: &Tab, session: Option<&str>, method: &str, params: &RawValue) {
    let params = params.get();
    if let Some(params) = crate::vault::screen_event(tab, method, params) {
        let state = tab.state.lock();
        tab.recorder.lock().apply(&state, session, method, &params);
    }
    let child = || serde_json::from_str::<Child>(params).ok();
    match method {
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" if params.contains("\"objectId\"") => {
            // What V8 replays it keeps alive anyway, and previews of that have yet to be fetched.
            if let Some(known) = tab.recorder.lock().sessions.listening.get_mut(&session.map(Into::into))
                && known.replayed.clone().now_or_never().is_some()
            {
                known.pins = true;
                known.unpin(tab, session);
            }
        }
        "Target.attachedToTarget" if let Some(child) = child() => {
            if child.target_info.r#type != "iframe" {
                let_run(tab, session, child.session_id);
            } else if child.waiting_for_debugger {
                // It has nothing to replay, and must not log before it is heard.
                let started = Session::start(tab, Some(&child.session_id));
                tab.recorder.lock().sessions.listening.insert(Some(child.session_id), started);
            }
        }
        "Target.detachedFromTarget" if let Some(Child { session_id, .. }) = child() => {
            let mut recorder = tab.recorder.lock();
            recorder.origins.session_cleared(Some(&session_id));
            recorder.sessions.listening.remove(&Some(session_id));
        }
        _ => {}
    }
}

/// Chrome holds new workers too, even those that a filter would keep it from reporting. One that is detached before it
/// has resumed never does, and a service worker that stays attached never sleeps.
fn let_run(tab: &Tab, parent: Option<&str>, worker: String) {
    let resumed = tab.link.send(tab.id, Some(&worker), "Runtime.runIfWaitingForDebugger", json!({}));
    let (link, id, parent) = (tab.link.clone(), tab.id, parent.map(str::to_owned));
    tokio::spawn(async move {
        if resumed.await.is_ok() {
            drop(link.send(id, parent.as_deref(), "Target.detachFromTarget", json!({"sessionId": worker})));
        }
    });
}

/// Whether a recording keeps the tab from being detached as idle. It is asked every few seconds, and tidies up.
pub(crate) fn holds(tab: &Tab) -> bool {
    let (mut state, now) = (tab.state.lock(), Instant::now());
    let mut recorder = tab.recorder.lock();
    // Nested sessions can end without a word.
    let is_alive = |id: &Option<String>| id.is_none() || state.frames.values().any(|frame| frame.session == *id);
    let ended: Vec<_> = recorder.sessions.listening.extract_if(|id, _| !is_alive(id)).collect();
    recorder.sessions.waiting.retain(is_alive);
    ended.iter().for_each(|(id, _)| recorder.origins.session_cleared(id.as_deref()));
    recorder.sessions.listening.iter_mut().for_each(|(id, session)| session.unpin(tab, id.as_deref()));

    if recorder.recording_until.is_none() {
        return false;
    }
    // The idle time counts from the end of a recording.
    state.idle_since = state.idle_since.map(|since| since.max(now - Duration::from_secs(5)));
    recorder.recording_until.take_if(|until| *until <= now);
    if recorder.sessions.heartbeat.is_none_or(|last| now - last >= HEARTBEAT) {
        recorder.sessions.heartbeat = Some(now);
        tab.post(None, "Page.getNavigationHistory", json!({}));
    }
    true
}

/// Ends once every frame has replayed its console, or cannot.
pub(super) async fn replayed(tab: &Tab) {
    briefly(tab, async {
        tab.until(|state| state.starting.is_empty().then_some(())).await;
        let sessions: Vec<_> =
            tab.recorder.lock().sessions.listening.values().map(|session| session.replayed.clone()).collect();
        join_all(sessions).await
    })
    .await;
}

/// For what needs the page to answer, and can be done without.
pub(super) async fn briefly(tab: &Tab, work: impl Future) {
    tokio::select! {
        biased;
        () = tab.until(|state| state.dialog.as_ref().map(drop)) => {}
        _ = timeout(BRIEFLY, work) => {}
    }
}

impl Sessions {
    /// Until then, nothing that it reports could be traced to its page.
    pub fn hears(&self, session: Option<&str>) -> bool {
        self.listening.contains_key(&session.map(Into::into))
    }

    fn hears_parent_of(&self, state: &State, session: &Option<String>) -> bool {
        let frames = state.frames.values().filter(|frame| frame.session == *session);
        let mut parents = frames.filter_map(|frame| state.frames.get(frame.parent.as_ref()?));
        session.is_none() || parents.any(|parent| self.listening.contains_key(&parent.session))
    }
}

impl Session {
    fn start(tab: &Tab, session: Option<&str>) -> Self {
        tab.post(session, "Runtime.enable", json!({}));
        // Otherwise V8 walks 200 frames for every message and every Error.
        tab.post(session, "Runtime.setMaxCallStackSizeToCapture", json!({"size": STACK_FRAMES}));
        let replayed = tab.send::<IgnoredAny>(session, "Log.enable", json!({})).map(drop).boxed().shared();
        Self { replayed, release: None, pins: false }
    }

    /// Chrome keeps every logged object alive for the debugger until it is told otherwise. One such command is under
    /// way at a time, so a flood of messages does not become one of commands.
    fn unpin(&mut self, tab: &Tab, session: Option<&str>) {
        self.release.take_if(|release| release.now_or_never().is_some());
        if self.release.is_none() && std::mem::take(&mut self.pins) {
            let group = json!({"objectGroup": "console"});
            self.release = Some(tab.send::<IgnoredAny>(session, "Runtime.releaseObjectGroup", group).map(drop).boxed());
        }
    }
}
