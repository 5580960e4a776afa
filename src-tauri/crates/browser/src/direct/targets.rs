//! CDP's targets and sessions, as numbered tabs. No I/O.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU32, Ordering},
};

use sctl_api::{TabId, WindowId};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Outcome;
use crate::{cdp::LinkError, relay::BrowserEvent};

pub const NO_SESSION: &str = r#"{"code":-32001,"message":"Session with given id not found."}"#;

/// For the whole process, so that a number from a browser that has died names no tab of its successor.
static NEXT_TAB: AtomicU32 = AtomicU32::new(1);

#[derive(Default)]
pub struct Targets {
    /// In the order of their opening.
    pub tabs: Vec<Tab>,
    /// The sessions that are being debugged, each with its tab and the session that it is a child of.
    sessions: HashMap<String, (TabId, Option<String>)>,
    /// Rises with each activation.
    clock: u64,
    pub last_input: Option<TabId>,
    downloads: HashMap<String, (u32, String)>,
    last_download: u32,
}

pub struct Tab {
    pub id: TabId,
    pub target: String,
    pub url: String,
    pub window: Option<WindowId>,
    /// When it last came to the front. CDP does not say which tab is active, nor when the person switches.
    pub shown_at: u64,
    pub hold: Hold,
}

#[derive(PartialEq, Eq)]
pub enum Hold {
    None,
    /// With a number for the attempt.
    Attaching(u64),
    Attached(String),
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TargetInfo {
    pub target_id: String,
    r#type: String,
    subtype: Option<String>,
    pub title: String,
    pub url: String,
    opener_id: Option<String>,
}

/// The fields of all the events that matter.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    target_info: TargetInfo,
    target_id: String,
    session_id: String,
    guid: String,
    url: String,
    state: String,
    file_path: String,
}

impl Targets {
    pub fn get(&mut self, tab: TabId) -> Outcome<&mut Tab> {
        let found = self.tabs.iter_mut().find(|known| known.id == tab);
        found.ok_or_else(|| LinkError::Refused(format!("No tab with id: {tab}.")))
    }

    pub fn of_target(&self, target: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.target == target)
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn show(&mut self, tab: TabId) -> Outcome<()> {
        self.get(tab)?.shown_at = self.tick();
        Ok(())
    }

    /// The tab that was shown last, in one window or in any.
    pub fn front(&self, window: Option<WindowId>) -> Option<&Tab> {
        let tabs = self.tabs.iter().filter(|tab| window.is_none() || tab.window == window);
        tabs.rev().max_by_key(|tab| tab.shown_at)
    }

    /// False if the attempt was called off meanwhile.
    pub fn hold(&mut self, tab: TabId, attempt: u64, session: &str) -> bool {
        let Some(known) = self.get(tab).ok().filter(|known| known.hold == Hold::Attaching(attempt)) else {
            return false;
        };
        known.hold = Hold::Attached(session.into());
        self.sessions.insert(session.into(), (tab, None));
        true
    }

    /// Gives the tab's sessions, its own first.
    pub fn release(&mut self, tab: TabId) -> Vec<String> {
        match self.get(tab).map(|tab| std::mem::replace(&mut tab.hold, Hold::None)) {
            Ok(Hold::Attached(session)) => self.end(session),
            _ => Vec::new(),
        }
    }

    /// Where a command for a tab, or for a child session of that tab, goes.
    pub fn session_for(&mut self, tab: TabId, child: Option<&str>, method: &str) -> Outcome<String> {
        let Ok(Tab { hold: Hold::Attached(own), .. }) = self.get(tab) else {
            return Err(LinkError::Refused(format!("Debugger is not attached to the tab with id: {tab}.")));
        };
        let session = child.unwrap_or(own).to_owned();
        if method.starts_with("Input.") {
            self.last_input = Some(tab);
        }
        match self.sessions.get(&session) {
            Some((owner, _)) if *owner == tab => Ok(session),
            _ => Err(LinkError::Refused(NO_SESSION.into())),
        }
    }

    /// Takes an event of a session. Gives its tab, whether it is a child session, and the sessions that have ended.
    pub fn follow(&mut self, session: &str, method: &str, params: &RawValue) -> Option<(TabId, bool, Vec<String>)> {
        let (tab, is_child) = self.sessions.get(session).map(|(tab, parent)| (*tab, parent.is_some()))?;
        let mut ended = Vec::new();
        match method {
            "Target.attachedToTarget" => {
                drop(self.sessions.insert(parse(params).session_id, (tab, Some(session.into()))))
            }
            "Target.detachedFromTarget" => ended = self.end(parse(params).session_id),
            _ => {}
        }
        Some((tab, is_child, ended))
    }

    /// Takes an event of the browser itself. Gives what the extension would say, and the sessions that have ended.
    pub fn apply(&mut self, method: &str, params: &RawValue) -> (Vec<BrowserEvent<'static>>, Vec<String>) {
        let params = parse(params);
        let detached = |tab_id| BrowserEvent::Detached { tab_id, reason: "target_closed".into() };
        match method {
            "Target.targetCreated" | "Target.targetInfoChanged" => (self.meet(params.target_info), Vec::new()),
            "Target.targetDestroyed" => {
                let Some(tab_id) = self.of_target(&params.target_id).map(|tab| tab.id) else {
                    return Default::default();
                };
                let ended = self.release(tab_id);
                self.tabs.retain(|tab| tab.id != tab_id);
                (vec![detached(tab_id), BrowserEvent::TabRemoved { tab_id }], ended)
            }
            "Target.detachedFromTarget" => match self.sessions.get(&params.session_id) {
                Some(&(tab, _)) => (vec![detached(tab)], self.release(tab)),
                None => (Vec::new(), vec![params.session_id]),
            },
            "Browser.downloadWillBegin" => {
                self.last_download += 1;
                self.downloads.insert(params.guid, (self.last_download, params.url.clone()));
                (vec![download(self.last_download, params.url, String::new())], Vec::new())
            }
            "Browser.downloadProgress" if params.state != "inProgress" => {
                let done = self.downloads.remove(&params.guid);
                (done.map(|(id, url)| download(id, url, params.file_path)).into_iter().collect(), Vec::new())
            }
            _ => Default::default(),
        }
    }

    fn meet(&mut self, info: TargetInfo) -> Vec<BrowserEvent<'static>> {
        if let Some(tab) = self.tabs.iter_mut().find(|tab| tab.target == info.target_id) {
            tab.url = info.url;
            return Vec::new();
        }
        // A subtype marks a prerendered page.
        if info.r#type != "page" || info.subtype.is_some() || info.url.starts_with("devtools:") {
            return Vec::new();
        }
        let opener = info.opener_id.and_then(|opener| self.of_target(&opener)).map(|tab| tab.id);
        let tab_id = NEXT_TAB.fetch_add(1, Ordering::Relaxed);
        let shown_at = if opener.is_some() { self.tick() } else { 0 };
        self.tabs.push(Tab {
            id: tab_id,
            target: info.target_id,
            url: info.url,
            window: None,
            shown_at,
            hold: Hold::None,
        });
        // A tab from a middle click names no opener.
        let opened = opener.or(self.last_input).map(|opener_tab_id| BrowserEvent::TabOpened {
            tab_id,
            opener_tab_id,
            ago: None,
        });
        opened.into_iter().chain([BrowserEvent::TabActivated]).collect()
    }

    /// Forgets a session and those below it, whose ends Chrome does not always report.
    fn end(&mut self, session: String) -> Vec<String> {
        self.sessions.remove(&session);
        let children = self.sessions.iter().filter(|(_, (_, parent))| parent.as_ref() == Some(&session));
        let children: Vec<_> = children.map(|(child, _)| child.clone()).collect();
        [session].into_iter().chain(children.into_iter().flat_map(|child| self.end(child))).collect()
    }
}

fn parse(params: &RawValue) -> Params {
    serde_json::from_str(params.get()).unwrap_or_default()
}

fn download(download_id: u32, url: String, filename: String) -> BrowserEvent<'static> {
    BrowserEvent::Download { download_id, url: url.into(), filename: filename.into() }
}
