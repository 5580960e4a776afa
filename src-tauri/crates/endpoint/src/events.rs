//! A tab's events, on their way to the client.

use sctl_api::TabId;
use sctl_browser::cdp::{Event, Listener};
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use crate::{
    attach::Screencast,
    bridge::{Handle, State},
    sessions::Session,
};

pub struct Ear {
    pub bridge: Handle,
    pub tab: TabId,
}

impl Listener for Ear {
    fn event(&self, event: Event<'_>) {
        match event {
            Event::Cdp { session, method, params } => {
                self.bridge.with(|state| drop(state.on_event(self.tab, session, method, params)));
            }
            // The person dismissed the browser's notice about the debugger.
            Event::Detached { reason: "canceled_by_user" } => self.bridge.with(|state| {
                state.declined.insert(self.tab);
                state.release(self.tab);
                state.announce(self.tab, "Target.targetInfoChanged");
            }),
            Event::Detached { .. } => self.bridge.with(|state| state.withdraw(self.tab)),
            Event::OpenedTab(_) | Event::Download { .. } => {}
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Child {
    session_id: String,
    target_info: Option<ChildInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChildInfo {
    target_id: String,
    #[serde(rename = "type")]
    kind: String,
    url: String,
}

impl State {
    /// An event that must be looked at and cannot be read is not passed on.
    fn on_event(&mut self, tab: TabId, child: Option<&str>, method: &str, params: &RawValue) -> serde_json::Result<()> {
        let text = params.get();
        match method {
            "Target.attachedToTarget" => self.on_child(tab, child, serde_json::from_str(text)?, params),
            "Target.detachedFromTarget" => self.end_session(&serde_json::from_str::<Child>(text)?.session_id),
            "Fetch.requestPaused" | "Fetch.authRequired" => {
                self.on_paused(tab, child, method, serde_json::from_str(text)?, params);
            }
            _ if self.has_rules() && (method.starts_with("Network.") || method == "Page.frameStartedNavigating") => {
                self.screen_traffic(tab, child, method, params)?;
            }
            _ if self.passes(tab, method, text)? => self.broadcast(tab, child, method, params),
            _ => {}
        }
        Ok(())
    }

    fn passes(&mut self, tab: TabId, method: &str, params: &str) -> serde_json::Result<bool> {
        Ok(match method {
            "Page.screencastFrame" | "Page.screencastVisibilityChanged" => {
                self.hold_mut(tab).is_some_and(|hold| hold.screencast == Screencast::Clients)
            }
            "Page.downloadWillBegin" => self.on_download_begun(tab, serde_json::from_str(params)?),
            "Page.downloadProgress" => self.on_download_progress(serde_json::from_str(params)?),
            _ => true,
        })
    }

    fn on_child(&mut self, tab: TabId, above: Option<&str>, child: Child, params: &RawValue) {
        let Child { session_id: id, target_info: Some(info) } = child else { return };
        if info.kind == "iframe" && self.forbids(&info.url) {
            return self.withdraw(tab);
        }
        let parent = self.hearers(tab, above, "Target").next().map(str::to_owned);
        let Some(parent) = parent.filter(|_| !self.forbids(&info.url) && !info.url.starts_with("chrome-extension:"))
        else {
            self.post(tab, Some(&id), "Runtime.runIfWaitingForDebugger", json!({}));
            return self.post(tab, above, "Target.detachFromTarget", json!({"sessionId": id}));
        };
        // A dedicated worker's requests pass its page's fence.
        if info.kind != "worker" {
            self.raise_fence(tab, Some(&id));
        }
        self.outbox.pass_event(Some(&parent), "Target.attachedToTarget", params);
        self.sessions.insert(id, Session { is_child: true, ..Session::new(Some(tab), &info.target_id, Some(&parent)) });
    }
}
