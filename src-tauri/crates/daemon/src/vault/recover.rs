//! The ways out of a mark that does not end by itself: a broker's recovery, and the person's controls.

use std::sync::Arc;

use sctl_api::{
    Code, Error, Result, TabId,
    ops::lifecycle::Recovery,
    ops::vault::{Reason, Receipt, VaultRecover},
    state::{MarkedTab, Marker, MarkerKind},
};
use sctl_browser::{tabs, targets};
use sctl_guard::Mark;

use super::{ending, watch};
use crate::{Console, hub::Hub, online::Online};

/// It closes nothing.
pub async fn recover(hub: &Arc<Hub>, owner: &str, request: &VaultRecover) -> Receipt {
    let cleared = async {
        let browser = hub.browsers.named(&request.browser).map(|paired| paired.id);
        let markers: Vec<_> = {
            let state = hub.vault.state();
            if state.executing > 0 {
                return Err(Reason::SensitivePhaseActive);
            }
            state.ledger.marks().iter().map(|mark| mark.marker.clone()).collect()
        };
        let is_named = |marker: &&Marker| marker.target_id == request.target_id;
        if !markers.iter().any(|marker| is_named(&marker) || marker.kind == MarkerKind::Gate) {
            return Err(Reason::RecoveryUnavailable);
        }
        let fits = |marker: &&Marker| {
            marker.owner == owner
                && Some(&marker.browser) == browser.as_ref()
                && marker.origins.contains(&request.origin)
        };
        clear(hub, markers.iter().filter(is_named).find(fits).ok_or(Reason::RecoveryMismatch)?).await
    };
    cleared.await.map_or_else(Receipt::failed, |()| Receipt::RECOVERED)
}

/// Ends all marks of a tab, if the browser itself says that the tab is gone.
async fn clear(hub: &Arc<Hub>, marker: &Marker) -> Result<(), Reason> {
    let browser = online(hub, &marker.browser).map_err(|_| Reason::RecoveryUnverified)?;
    let targets = tokio::time::timeout(std::time::Duration::from_secs(5), targets::by_tab(&browser.relay)).await;
    let targets = targets.ok().and_then(Result::ok).ok_or(Reason::RecoveryUnverified)?;
    if watch::find(&browser, &targets, marker).is_some() {
        return Err(Reason::TargetStillPresent);
    }
    for mark in hub.vault.marks_of(&browser.id).iter().filter(|mark| mark.marker.tab_id == marker.tab_id) {
        ending::closed(hub, &browser, (mark.marker.kind, marker.tab_id), mark.marker.since).await;
    }
    Ok(())
}

fn online(hub: &Hub, id: &str) -> Result<Arc<Online>> {
    let offline =
        || Code::BrowserOffline.error("that browser is offline; start it, so that sctl can ask it about the tab");
    hub.browsers.online().into_iter().find(|browser| browser.id == id).ok_or_else(offline)
}

impl Hub {
    pub fn marked_tabs(&self) -> Vec<MarkedTab> {
        let (marks, executing) = {
            let state = self.vault.state();
            (state.ledger.marks().to_vec(), state.executing > 0)
        };
        let describe = |Mark { marker, held }| MarkedTab {
            browser_name: self.browsers.name_of(&marker.browser),
            online: online(self, &marker.browser).is_ok(),
            needs_recovery: held.is_none() || (marker.kind == MarkerKind::Gate && !executing),
            marker,
        };
        marks.into_iter().map(describe).collect()
    }

    pub fn recoveries(&self) -> Vec<Recovery> {
        let describe = |MarkedTab { marker, browser_name, .. }| Recovery {
            browser: browser_name,
            target_id: marker.target_id,
            origin: marker.origins.into_iter().next().unwrap_or_default(),
            agent_id: marker.owner,
        };
        self.marked_tabs().into_iter().filter(|tab| tab.needs_recovery).map(describe).collect()
    }

    fn marker(&self, browser: &str, tab: TabId) -> Result<Marker> {
        let marks = self.vault.marks_of(browser).into_iter().filter(|mark| mark.marker.tab_id == tab);
        let strictest = marks.map(|mark| mark.marker).max_by_key(|marker| marker.kind == MarkerKind::Gate);
        match strictest {
            Some(_) if self.vault.state().executing > 0 => {
                Err(Code::Conflict.error("a sign-in is under way; try again"))
            }
            marker => marker.ok_or_else(|| Code::NotFound.error("that tab is no longer protected")),
        }
    }
}

impl Console {
    pub async fn show_tab(&self, browser: &str, tab: TabId) -> Result<()> {
        tabs::bring_to_front(&online(self.hub(), browser)?.relay, tab).await.map(drop)
    }

    /// The person vouches that the tab no longer shows a secret. Its history stays.
    pub async fn lift_taint(&self, browser: &str, tab: TabId) -> Result<()> {
        let hub = self.hub();
        if hub.marker(browser, tab)?.kind == MarkerKind::Gate {
            return Err(Error::invalid("only closing this tab lets agents work again"));
        }
        ending::lift(hub, &online(hub, browser)?, MarkerKind::Taint, tab).await;
        hub.note("vault_lift", format!("Lifted the protection of tab {tab}")).await;
        Ok(())
    }

    /// Closes the tab if it is open, and clears its marker.
    pub async fn recover_tab(&self, browser: &str, tab: TabId) -> Result<()> {
        let hub = self.hub();
        let marker = hub.marker(browser, tab)?;
        if hub.browsers.named(browser).is_none() {
            // The person has forgotten the browser, so no agent reaches it and it can never be asked.
            hub.vault.browser_ended(browser);
        } else {
            let relay = &online(hub, browser)?.relay;
            if targets::by_tab(relay).await?.get(&tab).is_some_and(|target| *target == marker.target_id) {
                tabs::close(relay, &[tab]).await?;
            }
            let still_open = |_| Code::Conflict.error("the tab is still open; close it in the browser, and try again");
            clear(hub, &marker).await.map_err(still_open)?;
        }
        hub.note("vault_recover", format!("Closed the sign-in tab {tab}, and cleared its marker")).await;
        Ok(())
    }
}
