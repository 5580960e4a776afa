//! Follows marked tabs as they open others, are replaced and close.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use sctl_api::{
    TabId,
    state::{Marker, MarkerKind},
};
use sctl_browser::{relay::Notice, targets};
use sctl_guard::Mark;
use sctl_store::Note;

use super::ending;
use crate::{clock, hub::Hub, online::Online};

pub fn notice(hub: &Arc<Hub>, browser: &Arc<Online>, notice: &Notice) {
    let (vault, id) = (&hub.vault, browser.id.as_str());
    let changed = match *notice {
        Notice::TabOpened { tab, opener, ago } => {
            let tainted = vault.state().ledger.opened((id, opener), tab, clock::now() - ago.unwrap_or(0));
            vault.pass_on_scripts(browser, opener);
            tainted
        }
        Notice::TabReplaced { tab, former } => vault.state().ledger.amend((id, former), |marker| marker.tab_id = tab),
        Notice::TabRemoved(tab) => return removed(hub, browser, tab),
        _ => false,
    };
    if changed {
        vault.save_soon();
        let (hub, browser) = (hub.clone(), browser.clone());
        tokio::spawn(async move { reconcile(&hub, &browser).await });
    }
}

/// Keeps a tab that sctl has opened fit for a secret after a restart.
pub fn note_created(hub: &Hub, browser: &Arc<Online>, tab: TabId) {
    let (vault, browser) = (hub.vault.clone(), browser.clone());
    tokio::spawn(async move {
        if let Some(target) = targets::of(&browser.relay, tab).await {
            vault.note_soon(Note::Created, &browser.id, target);
        }
    });
}

/// Looks at each browser that connects, since its tabs may have closed while it was away.
pub async fn watch(hub: Arc<Hub>) {
    let mut seen: Vec<Weak<Online>> = Vec::new();
    loop {
        let is_new = |online: &Arc<Online>| !seen.iter().any(|seen| seen.as_ptr() == Arc::as_ptr(online));
        let browser = hub.changes.until(|| hub.browsers.online().into_iter().find(is_new)).await;
        seen.retain(|seen| seen.strong_count() > 0);
        seen.push(Arc::downgrade(&browser));
        let hub = hub.clone();
        tokio::spawn(async move { reconcile(&hub, &browser).await });
    }
}

fn removed(hub: &Arc<Hub>, browser: &Arc<Online>, tab: TabId) {
    let key = (browser.id.as_str(), tab);
    let is_live = {
        let mut state = hub.vault.state();
        state.ledger.closed(key);
        let past = state.past(key.0);
        past.scripts.closed(tab);
        past.scans.remove(&tab);
        past.muted.remove(&tab);
        state.ledger.mark(MarkerKind::Taint, key).is_some_and(|mark| mark.held.is_some())
    };
    if is_live {
        drop(ending::closed(hub, browser, (MarkerKind::Taint, tab), clock::now()));
    }
}

/// A marked tab's ID and target ID now, given those of all tabs. Chrome may replace either, and after its restart may
/// give the tab ID to another tab.
pub(super) fn find<'a>(
    browser: &Online,
    targets: &'a HashMap<TabId, String>,
    marker: &Marker,
) -> Option<(TabId, &'a str)> {
    let by_id = targets.get_key_value(&marker.tab_id).filter(|_| marker.since >= browser.started_at);
    let found = targets.iter().find(|(_, target)| **target == marker.target_id).or(by_id);
    found.map(|(tab, target)| (*tab, target.as_str()))
}

async fn reconcile(hub: &Arc<Hub>, browser: &Arc<Online>) {
    let marks = hub.vault.marks_of(&browser.id);
    if marks.is_empty() {
        return;
    }
    let Ok(targets) = targets::by_tab(&browser.relay).await else { return };
    for Mark { marker, held } in marks {
        let key = (browser.id.as_str(), marker.tab_id);
        match find(browser, &targets, &marker) {
            Some((tab, target)) => {
                hub.vault.state().ledger.amend(key, |marker| (marker.tab_id, marker.target_id) = (tab, target.into()));
            }
            // A tab that has only just opened may not be listed yet.
            None if held.is_some() && marker.kind == MarkerKind::Taint && !marker.target_id.is_empty() => {
                ending::closed(hub, browser, (marker.kind, marker.tab_id), marker.since).await;
            }
            None => {}
        }
    }
    drop(hub.vault.save().await);
}
