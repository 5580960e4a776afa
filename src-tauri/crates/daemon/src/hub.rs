//! What the daemon's parts share, and the changes that involve several of them.

use std::sync::Arc;

use futures_util::future::join_all;
use sctl_api::{
    Code, Result,
    state::{AuditRow, KeyStorage},
};
use sctl_store::{DataDir, Keys, Store};
use sctl_wire::{Key, ListenAddress};
use tokio::sync::watch;

use crate::{
    Person,
    browsers::Browsers,
    claims::ClaimDesk,
    clock,
    desk::Desk,
    endpoints::Endpoints,
    lifecycle::Lifecycle,
    logins::handoff::Handoffs,
    pairing::PairingDesk,
    presence::Presence,
    refs::Refs,
    replay::Replay,
    restarts::Restarts,
    scriptcat::ScriptCats,
    security::SecurityLog,
    settings::{RETENTION_DAYS, Settings},
    trust::Trust,
    undo::Undos,
    vault::Vault,
};

const DEFAULT_RETENTION_DAYS: u32 = 90;

pub struct Hub {
    pub data_dir: DataDir,
    pub address: ListenAddress,
    pub token: Key,
    pub store: Store,
    pub settings: Arc<Settings>,
    pub keys: Keys,
    /// Where keys go while nothing is paired.
    pub likely_key_storage: std::sync::OnceLock<KeyStorage>,
    pub person: Option<Arc<dyn Person>>,
    pub changes: Changes,
    pub browsers: Browsers,
    pub desk: Desk,
    pub endpoints: Endpoints,
    pub scriptcats: ScriptCats,
    pub pairing: PairingDesk,
    pub trust: Trust,
    pub claims: ClaimDesk,
    pub handoffs: Handoffs,
    pub lifecycle: Lifecycle,
    pub presence: Presence,
    pub refs: Arc<Refs>,
    pub replay: Replay,
    pub restarts: Restarts,
    pub security: SecurityLog,
    pub undos: Undos,
    pub journal: crate::flows::Journal,
    pub flow_runs: crate::flows::Runs,
    pub vault: Vault,
}

/// Tells subscribers that the daemon's state would look different.
#[derive(Clone, Default)]
pub struct Changes(watch::Sender<()>);

impl Changes {
    pub fn announce(&self) {
        self.0.send_replace(());
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }

    /// Waits until `look` finds something.
    pub async fn until<T>(&self, mut look: impl FnMut() -> Option<T>) -> T {
        let mut changes = self.subscribe();
        loop {
            if let Some(found) = look() {
                return found;
            }
            // It cannot fail, since `self` is a sender.
            let _ = changes.changed().await;
        }
    }
}

/// An audit row for something other than a call.
pub fn event_row(client: &str, operation: &str, summary: String) -> AuditRow {
    let (client, operation) = (client.into(), operation.into());
    AuditRow { at: clock::now(), client, operation, summary, outcome: "ok".into(), ..AuditRow::default() }
}

impl Hub {
    /// Logs something that the person did.
    pub async fn note(&self, operation: &str, summary: String) {
        self.store.record(event_row("you", operation, summary)).await;
    }

    /// `Files` if any key is in one.
    pub fn key_storage(&self) -> KeyStorage {
        self.browsers.key_storage().or(self.likely_key_storage.get().copied()).unwrap_or(KeyStorage::Files)
    }

    pub fn retention_days(&self) -> u32 {
        self.settings.get(RETENTION_DAYS).unwrap_or(DEFAULT_RETENTION_DAYS)
    }

    pub async fn prune_audit(&self) -> Result<()> {
        Ok(self.store.prune_audit(clock::now() - i64::from(self.retention_days()) * 24 * 3_600_000).await?)
    }

    /// Pausing takes effect first, whether or not it can be stored.
    pub async fn set_paused(&self, paused: bool) -> Result<()> {
        let stored = self.trust.set_paused(paused);
        if paused { tokio::join!(stored, self.detach_all()).0 } else { stored.await }
    }

    /// The person's own switch, in the app or in a popup.
    pub async fn switch_pause(&self, paused: bool) -> Result<()> {
        let (operation, summary) = if paused { ("pause", "Paused agents") } else { ("resume", "Resumed agents") };
        self.set_paused(paused).await?;
        self.note(operation, summary.into()).await;
        Ok(())
    }

    /// A browser that does not answer in time lets go by itself once it loses the daemon or sits idle.
    pub async fn detach_all(&self) {
        let online = self.browsers.online();
        let detached = join_all(online.iter().map(|browser| browser.engine.detach_all()));
        let detached = tokio::time::timeout(std::time::Duration::from_secs(2), detached);
        let _ = tokio::join!(detached, self.endpoints.disconnect_all());
    }

    /// Deletes a pairing by exact name or full ID, and gives the name.
    pub async fn forget(&self, name_or_id: &str) -> Result<String> {
        let paired = self.browsers.named(name_or_id).ok_or_else(|| {
            Code::BrowserNotFound.error("no paired browser has exactly that name or ID; `sctl browsers` lists them")
        })?;
        self.store.delete_browser(paired.id.clone()).await?;
        self.endpoints.close(&paired.id).await;
        self.browsers.remove(&paired.id);
        self.keys.delete(&paired.id, paired.key_storage).await;
        Ok(paired.name)
    }
}
