//! Lifts a taint once the tab has moved on to a page that holds no secret.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use sctl_api::{TabId, ops::vault::Field, state::MarkerKind};
use sctl_guard::Redactor;
use tokio::time::timeout;

use super::{ending, steps};
use crate::{online::Online, pipeline::CallGate};

const RESCAN_AFTER: Duration = Duration::from_secs(2);
/// What an attempt may add to a call.
const TIME: Duration = Duration::from_secs(5);
const LOADS_WITHIN: Duration = Duration::from_secs(3);

/// The loader ID of the tab's document that last failed its scan, and when. It is locked during an attempt, so that
/// calls which arrive meanwhile keep their order.
pub(super) type LastScan = Arc<tokio::sync::Mutex<Option<(String, Instant)>>>;

/// `needed`: the call would otherwise be refused, so it is worth waiting for the page to finish loading.
pub(super) async fn attempt(gate: &Arc<CallGate>, browser: &Arc<Online>, tab: TabId, needed: bool) {
    let vault = &gate.hub.vault;
    let held = || vault.state().ledger.mark(MarkerKind::Taint, (&browser.id, tab)).and_then(|mark| mark.held.clone());
    if held().is_none() {
        return;
    }
    let last_scan = vault.state().past(&browser.id).scans.entry(tab).or_default().clone();
    let mut failed = last_scan.lock().await;
    let Some(custody) = browser.engine.try_custody(tab, steps::context(gate)) else { return };
    let Some(held) = held() else { return };
    let is_clean = async {
        let (document, _) = custody.present().await.filter(|(document, _)| *document != held.document)?;
        if failed.as_ref().is_some_and(|(scanned, at)| *scanned == document && at.elapsed() < RESCAN_AFTER) {
            return None;
        }
        if needed {
            drop(timeout(LOADS_WITHIN, custody.until_loaded()).await);
        }
        let secrets = Redactor::new(held.values.iter().filter(|(field, _)| *field != Field::Username));
        // Noted first, so that a page that hangs does not cost every call the whole time.
        *failed = Some((document.clone(), Instant::now() + TIME));
        let clean = custody.cleanse(&document, secrets.as_ref()).await;
        *failed = clean.map(|_| (document, Instant::now()));
        clean
    };
    if timeout(TIME, is_clean).await == Ok(Some(true)) {
        ending::lift(&gate.hub, browser, MarkerKind::Taint, tab).await;
    }
}
