//! Keeps a client from taking a tab for the one that had its ID before the browser restarted. Chrome's IDs are unique
//! only within one run, and it does give them out again after a crash.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use sctl_api::{
    Code, Millis, Need, Request, Result, TabId,
    ops::tabs::{TabsActivate, TabsList, WindowsList},
};

use crate::{online::Online, pipeline::Origin};

/// By viewer, then by browser.
#[derive(Default)]
pub struct Restarts(Mutex<HashMap<String, HashMap<String, Acquaintance>>>);

struct Acquaintance {
    /// Of the browser, at the viewer's last call.
    started_at: Millis,
    /// From a restart until the viewer has looked again, the only tabs that it may name.
    given: Option<HashSet<TabId>>,
}

impl Restarts {
    /// Refuses a call that may name a tab, window or group of an earlier run.
    pub fn check(&self, origin: &Origin<'_>, client: &str, browser: &Online, request: &Request) -> Result<()> {
        let mut viewers = self.0.lock();
        let known = viewers.entry(origin.viewer(client)).or_default().entry(browser.id.clone()).or_insert_with(|| {
            // The client's default tab outlasts the daemon.
            let current = origin.current.iter().rfind(|current| current.browser == browser.id);
            Acquaintance {
                started_at: current.and_then(|current| current.started_at).unwrap_or(browser.started_at),
                given: None,
            }
        });
        if std::mem::replace(&mut known.started_at, browser.started_at) != browser.started_at {
            known.given = Some(HashSet::new());
        }
        if request.get::<TabsList>().is_some() || request.get::<WindowsList>().is_some() {
            known.given = None;
        }
        match &known.given {
            Some(given) if names_another(request, given) => Err(Code::NotFound.error(
                "the browser has restarted since this client last listed its tabs, so an ID from before may name \
                 something else now. List the tabs again, or open a page",
            )),
            _ => Ok(()),
        }
    }

    /// The viewer is being told this tab's ID.
    pub fn give(&self, viewer: &str, browser: &str, tab: TabId) {
        let mut viewers = self.0.lock();
        if let Some(given) = viewers.get_mut(viewer).and_then(|browsers| browsers.get_mut(browser)?.given.as_mut()) {
            given.insert(tab);
        }
    }

    pub fn forget(&self, viewer: &str) {
        self.0.lock().remove(viewer);
    }
}

fn names_another(request: &Request, given: &HashSet<TabId>) -> bool {
    let own = request.common.tab_id.or(request.get::<TabsActivate>().map(|activate| activate.tab_id));
    own.is_some_and(|tab| !given.contains(&tab))
        || request.needs().iter().any(|need| match need {
            Need::Arrange(tabs) | Need::Close(tabs) | Need::Reload(tabs) => tabs.iter().any(|tab| !given.contains(tab)),
            need => matches!(need, Need::CloseWindows(_) | Need::ArrangeGroup(_)),
        })
}
