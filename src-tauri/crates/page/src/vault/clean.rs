//! Proves that a tab no longer holds a secret, and makes the browser forget the time when it did.

use futures_util::future::{join_all, try_join_all};
use sctl_api::{TabId, ops::page::LoadState};
use sctl_guard::Redactor;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Custody, entering::main_loader};
use crate::{
    Engine, debug,
    fault::{Fault, Result},
    frame::Frame,
    read,
    tab::{Tab, state::Navigation},
    tools::aftermath,
};

impl Custody {
    /// The loader ID and the URL of the main document.
    pub async fn present(&self) -> Option<(String, String)> {
        self.persist(|| async { Ok((main_loader(&self.turn.tab), self.turn.page().url)) }).await.ok()
    }

    pub async fn until_loaded(&self) {
        drop(self.once(aftermath::load(&self.turn, LoadState::Load)).await);
    }

    /// Whether `document` is still there, spells out no secret in any frame, and is now all of the tab's history. None
    /// if that cannot be told yet.
    pub async fn cleanse(&self, document: &str, secrets: Option<&Redactor>) -> Option<bool> {
        let tab = &self.turn.tab;
        let finds = |text: &str| secrets.is_some_and(|secrets| secrets.finds(text));
        let steps = async {
            let frames = self.settled_frames(document)?;
            for text in try_join_all(frames.iter().map(|(id, _)| self.scan(id))).await? {
                if finds(&text.ok_or(Fault::Gone)?) {
                    return Ok(false);
                }
            }
            if self.settled_frames(document)? != frames {
                return Err(Fault::Gone);
            }
            self.turn.any_main().await?.tell("forgetPost");
            tab.command("Page.resetNavigationHistory", json!({})).await?;
            let history = self.history().await?;
            self.settled_frames(document)?;
            Ok(matches!(&history.entries[..], [only] if !finds(&only.url)))
        };
        self.once(steps).await.ok()
    }

    /// Each frame with its document, unless the tab is on its way somewhere.
    fn settled_frames(&self, document: &str) -> Result<Vec<(String, u64)>> {
        let is_current = main_loader(&self.turn.tab) == document;
        let state = self.turn.tab.state.lock();
        let mut frames: Vec<_> = state.frames.iter().map(|(id, frame)| (id.clone(), frame.document)).collect();
        frames.sort_unstable();
        let is_settled = state.starting.is_empty() && state.navigation(&state.main) == Navigation::None;
        if is_current && is_settled { Ok(frames) } else { Err(Fault::Gone) }
    }

    async fn scan(&self, frame: &str) -> Result<Option<String>> {
        let frame = Frame::open(&self.turn.tab, frame).await?;
        read::reveal(&frame).await?;
        frame.call_unredacted("scanText", json!([])).await
    }
}

impl Engine {
    /// Drops the console messages and the request bodies that Chrome kept while the tab held a secret.
    pub async fn forget_secrets(&self, tab: TabId) {
        let tab = self.tab(tab);
        let forget = async {
            tab.attached().await?;
            let sessions: Vec<_> = tab.state.lock().children.iter().cloned().map(Some).chain([None]).collect();
            join_all(sessions.iter().map(|session| flush(&tab, session.as_deref()))).await;
            let frames: Vec<_> = tab.state.lock().frames.keys().cloned().collect();
            for frame in join_all(frames.iter().map(|id| Frame::open(&tab, id))).await.into_iter().flatten() {
                drop(frame.call_unredacted::<IgnoredAny>("setWary", json!([false])));
            }
            Result::<()>::Ok(())
        };
        drop(tokio::time::timeout(aftermath::APPEARS_WITHIN, forget).await);
        debug::clear(&tab);
    }
}

fn flush(tab: &Tab, session: Option<&str>) -> impl Future<Output = Result<IgnoredAny>> + use<> {
    tab.post(session, "Runtime.discardConsoleEntries", json!({}));
    tab.post(session, "Network.disable", json!({}));
    debug::follow_requests(tab, session);
    tab.send(session, "Log.clear", json!({}))
}
