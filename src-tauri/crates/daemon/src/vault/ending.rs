//! The end of a mark, and of the values that were kept for it.

use std::sync::Arc;

use futures_util::future::join_all;
use sctl_api::{Code, Millis, TabId, state::MarkerKind};
use sctl_guard::{Redactor, TabKey, Values};
use sctl_store::Note;
use serde_json::{json, value::RawValue};

use super::Vault;
use crate::{clock, hub::Hub, online::Online};

/// Chrome gives the time of a closing in whole seconds, and a busy browser is late to tell of it.
const CLOSING_BLUR_MS: Millis = 10_000;

/// For a tab that stays open.
pub(super) async fn lift(hub: &Arc<Hub>, browser: &Arc<Online>, kind: MarkerKind, tab: TabId) {
    browser.engine.forget_secrets(tab).await;
    if hub.trust.is_paused() {
        browser.engine.detach(tab).await;
    }
    end(hub, browser, kind, tab).await;
}

/// For a tab that was closed at some time since `not_before`. Restoring it would bring back what its fields held.
pub(super) fn closed(
    hub: &Arc<Hub>,
    browser: &Arc<Online>,
    (kind, tab): (MarkerKind, TabId),
    not_before: Millis,
) -> impl Future<Output = ()> + use<> {
    let (from, to) = (not_before - CLOSING_BLUR_MS, clock::now());
    hub.vault.state().past(&browser.id).closings.push(from..=to);
    hub.vault.note_soon(Note::Closed, &browser.id, format!("{from}-{to}"));
    end(hub, browser, kind, tab)
}

/// The mark ends now. The rest happens on a task of its own, which the future waits for.
fn end(hub: &Arc<Hub>, browser: &Arc<Online>, kind: MarkerKind, tab: TabId) -> impl Future<Output = ()> + use<> {
    let ended = hub.vault.state().ledger.end(kind, (&browser.id, tab));
    let (vault, browser) = (hub.vault.clone(), browser.clone());
    let rest = tokio::spawn(async move {
        let Some((marker, passwords)) = ended else { return };
        if let (_, false) = tokio::join!(vault.save(), has_residue(&browser, marker.since, &passwords)) {
            vault.state().ledger.wipe(&passwords);
        }
    });
    async { drop(tokio::time::timeout(std::time::Duration::from_secs(3), rest).await) }
}

/// Whether a site has left a password where the data tools would show it. It is then redacted for as long as the
/// daemon runs.
async fn has_residue(browser: &Online, since: Millis, passwords: &Values) -> bool {
    let Some(redactor) = Redactor::new(passwords) else {
        return false;
    };
    let lists = [
        ("tabs.query", json!({})),
        ("sessions.getRecentlyClosed", json!({})),
        ("history.search", json!({"text": "", "startTime": since - 3_600_000, "maxResults": 10_000})),
        ("downloads.search", json!({"orderBy": ["-startTime"], "limit": 100})),
        ("cookies.getAll", json!({"partitionKey": {}})),
    ];
    let lists = lists.map(|(function, filter)| browser.relay.chrome::<Box<RawValue>>(function, json!([filter])));
    join_all(lists).await.into_iter().any(|list| match list {
        Ok(list) => redactor.finds(list.get()),
        // What a browser does not have, no tool can show.
        Err(error) => !matches!(error.code, Code::Unsupported | Code::MethodNotFound),
    })
}

impl Vault {
    /// Takes back a mark whose values never left the daemon.
    pub(super) async fn withdraw(&self, kind: MarkerKind, tab: TabKey<'_>) {
        {
            let ledger = &mut self.state().ledger;
            if let Some((_, passwords)) = ledger.end(kind, tab) {
                ledger.wipe(&passwords);
            }
        }
        drop(self.save().await);
    }
}
