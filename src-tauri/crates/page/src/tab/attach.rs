//! Taking hold of a tab, and letting go.

use std::{sync::Arc, time::Duration};

use futures_util::future::{OptionFuture, try_join_all};
use sctl_api::{Code, Error};
use sctl_browser::cdp::LinkError;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Tab,
    events::FrameTree,
    state::{Navigation, Stage, Status},
};
use crate::{
    debug,
    fault::{self, Fault, Result},
};

const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// The browser refuses this port without touching the network, and shows its error page in a process of its own.
const NOWHERE: &str = "http://blank.invalid:1/";
const REMEDIES: usize = 5;
const PROBE: &str = include_str!(concat!(env!("AGENT_DIR"), "/probe.js"));

impl Tab {
    /// Attaches on a task of its own, so that a cancelled call leaves nothing half done.
    pub fn begin_attaching(self: &Arc<Self>) {
        self.set_status(Status::Attaching);
        let tab = self.clone();
        tokio::spawn(async move {
            let silent = "the page has not answered for 5 s: it is busy, frozen, or behind an earlier dialog; \
                          use page_navigate with reload or goto";
            let attached = timeout(ANSWER_WITHIN, tab.attach()).await;
            match attached.unwrap_or_else(|_| Err(Code::PageUnresponsive.error(silent))) {
                Ok(()) => tab.set_status(Status::Live),
                Err(error) => tab.release(error).await,
            }
        });
    }

    pub async fn attached(&self) -> Result<()> {
        self.until(|state| match &state.status {
            Status::Attaching => None,
            Status::Live => Some(Ok(())),
            Status::Lost => Some(Err(Fault::Lost)),
            Status::Ended(error) => Some(Err(error.clone().into())),
        })
        .await
    }

    /// Whether the page does not answer. It is only asked if a call has been given up since the last time.
    pub async fn is_stuck(&self) -> bool {
        if let Err(Fault::Failed(error)) = self.attached().await {
            return error.code == Code::PageUnresponsive;
        }
        let suspect = {
            let mut state = self.state.lock();
            // A page that is being left holds its commands back too, and one with a dialog has a better remedy.
            std::mem::take(&mut state.overdue)
                && state.dialog.is_none()
                && state.navigation(&state.main) == Navigation::None
        };
        suspect && timeout(ANSWER_WITHIN, self.command("Page.getFrameTree", json!({}))).await.is_err()
    }

    /// Detaches. Running calls end with `error`.
    pub fn release(&self, error: Error) -> impl Future<Output = ()> + Send + use<> {
        // A dialog that outlives its debugger blocks every later one.
        let dismissed = self.state.lock().dialog.take().is_some();
        if dismissed {
            self.post(None, "Page.handleJavaScriptDialog", json!({"accept": false}));
        }
        // Once it has ended, the debugger may be its successor's.
        let ended = matches!(self.state.lock().status, Status::Ended(_));
        let detached = OptionFuture::from((!ended).then(|| self.link.detach(self.id)));
        self.set_status(Status::Ended(error));
        async move { drop(timeout(ANSWER_WITHIN, detached).await) }
    }

    /// Takes a tab away from a page that does not answer. Only a navigation to another process gets past a
    /// dialog or an endless script, and only if no command that needs the page is waiting ahead of it.
    pub async fn rescue(self: Arc<Self>, come_back: bool) {
        let rescue = async {
            self.connect().await?;
            let history = self.send::<Value>(None, "Page.getNavigationHistory", json!({})).await?;
            self.command("Page.navigate", json!({"url": NOWHERE})).await?;
            self.command("Page.enable", json!({})).await?;
            if come_back {
                // Going back would return to the same process.
                let former = &history["entries"][history["currentIndex"].as_u64().unwrap_or(0) as usize];
                self.command("Page.navigate", json!({"url": former["url"]})).await?;
            }
            Result::<()>::Ok(())
        };
        drop(timeout(ANSWER_WITHIN, rescue).await);
        self.release(fault::detached("its page was replaced")).await;
    }

    async fn attach(self: &Arc<Self>) -> Result<(), Error> {
        self.connect().await?;
        loop {
            // A page that has crashed answers nothing, but the browser then says so.
            self.post(None, "Inspector.enable", json!({}));
            let started = self.start_session(None);
            let adopted = self.adopt(None);
            match tokio::try_join!(started, adopted) {
                Ok(_) => return Ok(()),
                Err(Fault::Gone) => {}
                Err(Fault::Lost) => self.connect().await?,
                Err(Fault::Failed(error)) => return Err(error),
            }
        }
    }

    async fn connect(self: &Arc<Self>) -> Result<(), Error> {
        if let Status::Ended(error) = &self.state.lock().status {
            return Err(error.clone());
        }
        self.forget_sessions();
        let attach = || self.link.attach(self.id, self.clone());
        let mut attached = attach().await;
        for _ in 0..REMEDIES {
            let Err(LinkError::Refused(reason)) = &attached else { break };
            if reason.contains(fault::FOREIGN_FRAME) {
                // Such as a password manager's menu. The browser forgets a frame a moment after the page has.
                drop(self.link.evict_foreign_frames(self.id).await);
            } else if reason.contains("already attached") {
                // A hold of our own extension's that the browser has not reported as ended.
                drop(self.link.detach(self.id).await);
            } else {
                break;
            }
            attached = attach().await;
        }
        match attached {
            Err(LinkError::Refused(reason)) if reason.contains(fault::FOREIGN_FRAME) => Err(Code::PageNotAutomatable
                .error(format!(
                    "this is a page of another extension, or holds a frame of one (a password manager's menu?) \
                     that could not be removed; close that or reload the tab. The browser says: {reason}"
                ))),
            Ok(_) => Ok(()),
            Err(LinkError::Closed) => Err(fault::detached("the browser went away")),
            Err(LinkError::Refused(reason)) if reason.contains("No tab with") => Err(fault::detached("it was closed")),
            Err(LinkError::Refused(reason)) => {
                Err(Code::PageNotAutomatable.error(format!("the browser does not let sctl into this tab: {reason}")))
            }
        }
    }

    /// Keeps only the refs, which hold for as long as the same agent answers.
    fn forget_sessions(&self) {
        let mut state = self.state.lock();
        for frame in state.frames.values_mut() {
            (frame.session, frame.world, frame.own_world, frame.navigation) = Default::default();
            frame.url.clear();
        }
        state.children.clear();
        state.starting.clear();
        state.seen.stage = Stage::Unknown;
        (state.rendering, state.dialog, state.device) = (false, None, None);
    }

    pub(super) fn start_session(&self, session: Option<&str>) -> impl Future<Output = Result<()>> + Send + use<> {
        let probe = format!("(provide=>{{{PROBE}}})(install=>install({:?}))", self.channel);
        let commands = [
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
            ("Page.enable", json!({})),
            ("Page.addScriptToEvaluateOnNewDocument", json!({"source": probe, "runImmediately": true})),
            ("Target.setAutoAttach", json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})),
        ];
        let sent = try_join_all(commands.map(|(method, params)| self.send::<IgnoredAny>(session, method, params)));
        debug::begin(self, session);
        async move { sent.await.map(drop) }
    }

    async fn adopt(&self, session: Option<&str>) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Answer {
            frame_tree: FrameTree,
        }
        let answer: Answer = self.send(session, "Page.getFrameTree", json!({})).await?;
        self.state.lock().adopt(session, &answer.frame_tree);
        debug::listen(self, session);
        Ok(())
    }

    /// A page from the back/forward cache announces no frames, and its sessions may have begun before it was there.
    pub(super) fn adopt_again(&self) {
        let children = {
            let state = &mut *self.state.lock();
            state.starting.extend(state.children.iter().cloned());
            state.children.clone()
        };
        for session in children.into_iter().map(Some).chain([None]) {
            self.adopt_later(session);
        }
    }

    pub(super) fn adopt_later(&self, session: Option<String>) {
        let Some(tab) = self.this.upgrade() else { return };
        tokio::spawn(async move {
            drop(tab.adopt(session.as_deref()).await);
            if let Some(session) = session {
                tab.state.lock().starting.remove(&session);
            }
            tab.changed.notify_waiters();
        });
    }
}
