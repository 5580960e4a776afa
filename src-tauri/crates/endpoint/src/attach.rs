//! Taking hold of a tab. The client gets a session only once nothing in the tab has proved to be out of its reach.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use sctl_api::TabId;
use sctl_browser::cdp::{self, Link, LinkError, Pending};
use sctl_guard::Place;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Bridge,
    bridge::State,
    events::Ear,
    fence::Fences,
    message::{Fault, Outcome, ReplyTo},
    navigate::frames_of,
    targets::TargetInfo,
};

/// How long a tab is kept rendering after the client has worked in it.
const REST_AFTER: Duration = Duration::from_secs(5);

pub type Vetted = Shared<BoxFuture<'static, Outcome<()>>>;

pub struct Hold {
    vetted: Vetted,
    /// The sessions that we made for the page.
    pub sessions: Vec<String>,
    /// Whether auto-attach has made one.
    offered: bool,
    /// Commands that the debugger's leaving has cut off.
    pub cut_off: Vec<ReplyTo>,
    /// The client has asked for it to be closed.
    pub closing: bool,
    pub fences: Fences,
    /// Requests to sites with a rule, by their Network ID.
    pub hidden: HashSet<String>,
    pub screencast: Screencast,
    /// The place that the audit log was last told of.
    pub visited: Option<Place>,
    /// Ends the work on the tab when the hold is dropped.
    lasts: DropGuard,
}

/// Ours only keeps the tab rendering.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screencast {
    Off,
    Ours { needed_at: Instant },
    Clients,
}

struct Findings {
    info: TargetInfo,
    /// The page is a local file, or was made by one.
    reads_files: bool,
}

impl State {
    pub fn hold_mut(&mut self, tab: TabId) -> Option<&mut Hold> {
        self.tabs.get_mut(&tab)?.hold.as_mut()
    }

    /// Attaches if the client has asked for all tabs, and gives what ends when its session has been announced.
    pub fn offer(&mut self, id: TabId) -> Option<Vetted> {
        if !self.auto_attaches || self.declined.contains(&id) {
            return None;
        }
        let vetted = self.hold(id).ok()?;
        self.open_offered(id);
        Some(vetted)
    }

    pub fn hold(&mut self, id: TabId) -> Outcome<Vetted> {
        let tab = self.tabs.get_mut(&id).ok_or_else(Fault::no_target)?;
        if let Some(hold) = &tab.hold {
            return Ok(hold.vetted.clone());
        }
        let (done, outcome) = oneshot::channel();
        let vetted = outcome.map(|outcome| outcome.unwrap_or_else(|_| Err(Fault::no_target()))).boxed().shared();
        let lasts = CancellationToken::new();
        tab.hold = Some(Hold {
            vetted: vetted.clone(),
            sessions: Vec::new(),
            offered: false,
            cut_off: Vec::new(),
            closing: false,
            fences: Fences::default(),
            hidden: HashSet::new(),
            screencast: Screencast::Off,
            visited: None,
            lasts: lasts.clone().drop_guard(),
        });
        let attached = self.attach(id);
        self.spawn(|bridge| async move {
            let outcome = lasts.run_until_cancelled(bridge.take(id, attached)).await;
            if let (Some(outcome), state) = (outcome, &mut *bridge.lock())
                && !lasts.is_cancelled()
            {
                let _ = done.send(state.settle(id, outcome));
            }
        });
        Ok(vetted)
    }

    /// After the rules have changed.
    pub fn vet_all(&mut self) {
        for id in self.tabs.keys().copied().collect::<Vec<_>>() {
            if self.reaches(&self.tabs[&id].place) {
                self.raise_fences(id);
                self.vet_again(id);
            } else {
                self.withdraw(id);
            }
        }
    }

    pub fn vet_again(&mut self, id: TabId) {
        let Some(lasts) = self.hold_mut(id).map(|hold| hold.lasts.token().clone()) else { return };
        self.spawn(|bridge| async move {
            if let Some(Err(_)) = lasts.run_until_cancelled(bridge.vet(id)).await {
                bridge.lock().withdraw(id);
            }
        });
    }

    pub fn keep_rendering(&mut self, id: TabId) {
        let Some(hold) = self.hold_mut(id).filter(|hold| hold.screencast != Screencast::Clients) else { return };
        if std::mem::replace(&mut hold.screencast, Screencast::Ours { needed_at: Instant::now() }) == Screencast::Off {
            self.post(id, None, "Page.startScreencast", cdp::tiny_screencast());
        }
    }

    /// Stops what costs battery.
    pub fn rest_idle_tabs(&mut self) {
        for (id, hold) in self.tabs.iter_mut().filter_map(|(id, tab)| Some((id, tab.hold.as_mut()?))) {
            if matches!(hold.screencast, Screencast::Ours { needed_at } if needed_at.elapsed() >= REST_AFTER) {
                hold.screencast = Screencast::Off;
                drop(self.relay.send(*id, None, "Page.stopScreencast", json!({})));
            }
        }
    }

    fn attach(&mut self, id: TabId) -> Pending {
        let attached = self.relay.attach(id, Arc::new(Ear { bridge: self.handle(), tab: id }));
        self.post(id, None, "Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        self.raise_fence(id, None);
        attached
    }

    fn settle(&mut self, id: TabId, outcome: Outcome<TargetInfo>) -> Outcome<()> {
        let info = outcome.inspect_err(|_| self.withdraw(id))?;
        let tab = self.tabs.get_mut(&id).ok_or_else(Fault::no_target)?;
        (tab.info.attached, tab.info.rest) = (true, info.rest);
        self.announce(id, "Target.targetInfoChanged");
        self.open_offered(id);
        self.warden.changed();
        Ok(())
    }

    fn open_offered(&mut self, id: TabId) {
        let is_due = self.auto_attaches && !self.declined.contains(&id) && self.tabs[&id].info.attached;
        if is_due && self.hold_mut(id).is_some_and(|hold| !std::mem::replace(&mut hold.offered, true)) {
            drop(self.open_session(id, None));
        }
    }
}

impl Bridge {
    async fn take(&self, id: TabId, attached: Pending) -> Outcome<TargetInfo> {
        let Findings { info, reads_files } = match tokio::join!(attached, self.vet(id)) {
            (Err(LinkError::Refused(reason)), _) if reason.contains(cdp::FOREIGN_FRAME) => {
                // Such as a password manager's menu.
                drop(self.relay().evict_foreign_frames(id).await);
                let attached = self.lock().attach(id);
                attached.await?;
                self.vet(id).await?
            }
            (attached, vetted) => attached.map_err(Fault::from).and(vetted)?,
        };
        // A document that was there before the fence loads files past it.
        if reads_files {
            if !self.lock().own.contains(&id) {
                return Err(Fault::failed("the person opened this local file; open it in a tab of your own"));
            }
            self.ask::<Value>(id, None, "Page.reload", json!({})).await?;
            self.vet(id).await?;
        }
        Ok(info)
    }

    /// Looks at the tab's documents, and at those that it can go back to: a page from the back/forward cache makes no
    /// request, so the fence would not stop it.
    async fn vet(&self, id: TabId) -> Outcome<Findings> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Described {
            target_info: TargetInfo,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Document {
            url: String,
            #[serde(default)]
            error_occurred: bool,
        }
        #[derive(Deserialize)]
        struct History {
            entries: Vec<Document>,
        }
        let relay = self.relay();
        let main = self.lock().tabs.get(&id).ok_or_else(Fault::no_target)?.info.target_id.clone();
        // The page answers this, so it comes back after a navigation that began before the fence stood. It also keeps
        // a page that hangs from the client, which would wait for it before it did anything else.
        let tree: Value = self.ask(id, None, "Page.getFrameTree", json!({})).await?;
        let (described, history, key, frames) = tokio::join!(
            self.ask::<Described>(id, None, "Target.getTargetInfo", json!({})),
            self.ask::<History>(id, None, "Page.getNavigationHistory", json!({})),
            // This tells who made a blank page. It fails for an opaque origin.
            self.ask::<Value>(id, None, "Storage.getStorageKeyForFrame", json!({"frameId": main})),
            relay.chrome::<Vec<Document>>("webNavigation.getAllFrames", json!([{"tabId": id}])),
        );
        let (info, key, state) = (described?.target_info, key.unwrap_or_default(), self.lock());
        let origin = key["storageKey"].as_str();
        let reads_files = [&info.url[..]].into_iter().chain(origin).any(|url| url.starts_with("file:"));
        // All files share one origin.
        let origin = origin.filter(|origin| !origin.starts_with("file:"));
        let mut documents = history?.entries.into_iter().chain(frames?).filter(|document| !document.error_occurred);
        if documents.any(|document| state.forbids(&document.url))
            || frames_of(&tree["frameTree"])
                .iter()
                .filter_map(|frame| frame["url"].as_str())
                .any(|url| state.forbids(url))
            || [&info.url[..]].into_iter().chain(origin).any(|url| !state.reaches(&Place::of_url(url)))
        {
            return Err(Fault::failed(
                "the tab shows, embeds or can go back to a page that is out of this client's reach",
            ));
        }
        Ok(Findings { info, reads_files })
    }

    /// Sends a command of our own. One that Chrome refuses between two documents is sent again in the second.
    pub(crate) async fn ask<T: serde::de::DeserializeOwned>(
        &self,
        tab: TabId,
        child: Option<&str>,
        method: &str,
        params: Value,
    ) -> Outcome<T> {
        let relay = self.relay();
        loop {
            match relay.send(tab, child, method, params.clone()).await {
                Err(LinkError::Refused(reason)) if reason.contains("Not attached to an active page") => {
                    relay.send(tab, child, "Page.getFrameTree", json!({})).await?;
                }
                answer => return serde_json::from_str(answer?.get()).map_err(|cause| Fault::failed(cause.to_string())),
            }
        }
    }
}
