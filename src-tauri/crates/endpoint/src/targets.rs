//! Which tabs the client can see, and telling it as that changes.

use sctl_api::{Error, Result, TabId};
use sctl_browser::{cdp::Link, relay::News};
use sctl_guard::Place;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;

use crate::{
    Bridge,
    attach::Hold,
    bridge::State,
    message::{Fault, Outcome},
};

/// No extension may debug these.
const STORES: [&str; 3] = [
    "https://chromewebstore.google.com/",
    "https://chrome.google.com/webstore",
    "https://microsoftedge.microsoft.com/addons",
];

pub struct Tab {
    pub info: TargetInfo,
    pub place: Place,
    pub hold: Option<Hold>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    pub title: String,
    pub url: String,
    pub attached: bool,
    /// The type, and once the tab is attached all else that Chrome says of it.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// A tab that is awake, as the extension lists it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    id: String,
    tab_id: TabId,
    title: String,
    url: String,
}

impl Bridge {
    /// Finds the tabs that the client does not know of yet.
    pub(crate) async fn scan(&self) -> Result<()> {
        let (done, scanned) = oneshot::channel();
        self.lock().scan(Some(done));
        scanned.await.map_err(|_| Error::internal("the browser did not list its tabs"))
    }
}

impl State {
    pub fn on_news(&mut self, news: News) {
        match news {
            News::TabChanged { tab_id, url, title } => self.observe(tab_id, url, title),
            News::TabSpawned { tab_id, opener_tab_id, url } => {
                if self.own.contains(&opener_tab_id) {
                    self.own.insert(tab_id);
                }
                self.downloads.expect_from_popup(opener_tab_id, url);
            }
            News::TabGone { tab_id } => {
                self.withdraw(tab_id);
                self.shunned.remove(&tab_id);
                self.own.remove(&tab_id);
                self.declined.remove(&tab_id);
            }
            // The fence stops such a document before it loads. This is for one that came by a way around it.
            News::FrameLoaded { tab_id, url, .. } if self.forbids(&url) => self.withdraw(tab_id),
            // Chrome forgets that a tab was to close if a new page arrives just then.
            News::FrameLoaded { tab_id, .. } if self.hold_mut(tab_id).is_some_and(|hold| hold.closing) => {
                self.post(tab_id, None, "Target.closeTarget", json!({"targetId": self.tabs[&tab_id].info.target_id}));
            }
            // A page from the back/forward cache brings its frames along unannounced.
            News::FrameLoaded { tab_id, from_history: true, .. } if self.has_rules() => self.vet_again(tab_id),
            News::FrameLoaded { .. } => {}
            News::DownloadBegan { id, url } => self.downloads.note_id(id, url),
            News::DownloadEnded(ended) => self.on_download_ended(ended),
        }
    }

    pub fn tab_of(&self, target: &str) -> Outcome<TabId> {
        self.tabs.iter().find(|(_, tab)| tab.info.target_id == target).map(|(id, _)| *id).ok_or_else(Fault::no_target)
    }

    /// Takes a tab from the client, for whom it has closed.
    pub fn withdraw(&mut self, id: TabId) {
        self.release(id);
        if let Some(Tab { info, .. }) = self.tabs.remove(&id) {
            if self.discovers {
                self.outbox.event(None, "Target.targetDestroyed", json!({"targetId": info.target_id}));
            }
            self.shunned.insert(id, info.url);
        }
    }

    /// Takes the debugger off a tab, and ends its sessions.
    pub fn release(&mut self, id: TabId) {
        let Some(hold) = self.tabs.get_mut(&id).and_then(|tab| tab.hold.take()) else { return };
        drop(self.relay.detach(id));
        hold.sessions.iter().for_each(|session| self.end_session(session));
        hold.cut_off.iter().for_each(|to| self.outbox.pass_reply(to, Err(Fault::no_session())));
        if let Some(tab) = self.tabs.get_mut(&id) {
            tab.info.attached = false;
        }
        self.warden.changed();
    }

    pub fn announce(&self, id: TabId, event: &str) {
        if let (Some(tab), true) = (self.tabs.get(&id), self.discovers) {
            self.outbox.event(None, event, json!({"targetInfo": tab.info}));
        }
    }

    fn is_offered(&self, url: &str) -> bool {
        self.reaches(&Place::of_url(url))
            && !url.starts_with("view-source:")
            && !STORES.iter().any(|store| url.starts_with(store))
    }

    fn observe(&mut self, id: TabId, url: String, title: String) {
        if !self.is_offered(&url) {
            self.withdraw(id);
            self.shunned.insert(id, url);
            return;
        }
        let Some(tab) = self.tabs.get_mut(&id) else {
            if self.shunned.get(&id) != Some(&url) {
                self.scan(None);
            }
            return;
        };
        if (&tab.info.url, &tab.info.title) != (&url, &title) {
            (tab.place, tab.info.url, tab.info.title) = (Place::of_url(&url), url, title);
            self.announce(id, "Target.targetInfoChanged");
            self.warden.changed();
        }
    }

    fn scan(&self, done: Option<oneshot::Sender<()>>) {
        let handle = self.handle();
        let _closed = self.relay.call_then("lending.targets", move |listed| {
            if let Some(listed) = listed.ok().and_then(|listed| serde_json::from_str(listed.get()).ok()) {
                handle.with(|state| state.adopt(listed));
                done.map(|done| done.send(()));
            }
        });
    }

    fn adopt(&mut self, listed: Vec<Listed>) {
        for Listed { id, tab_id, title, url } in listed {
            if self.tabs.contains_key(&tab_id) || self.shunned.get(&tab_id) == Some(&url) || !self.is_offered(&url) {
                continue;
            }
            self.shunned.remove(&tab_id);
            let rest = Map::from_iter([("type".into(), "page".into()), ("canAccessOpener".into(), false.into())]);
            let place = Place::of_url(&url);
            let info = TargetInfo { target_id: id, title, url, attached: false, rest };
            self.tabs.insert(tab_id, Tab { info, place, hold: None });
            self.announce(tab_id, "Target.targetCreated");
            drop(self.offer(tab_id));
        }
    }
}
