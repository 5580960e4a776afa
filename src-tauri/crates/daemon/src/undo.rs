//! Bringing back what agents removed: bookmarks from the store, and tabs from memory, since their URLs may hold secrets.

use std::{
    collections::{BTreeMap, HashSet},
    sync::atomic::{AtomicI64, Ordering},
};

use parking_lot::Mutex;
use sctl_api::{Code, Error, Result, state::AuditRow};
use sctl_browser::data::{Data, closed, removal::Removal};

use crate::{clock, hub::Hub, screen::RuleScreen};

const CLOSINGS_KEPT: usize = 200;

#[derive(Default)]
pub struct Undos {
    last_id: AtomicI64,
    /// A browser's ID, and the URLs of the tabs that one call closed there.
    closings: Mutex<BTreeMap<i64, (String, Vec<String>)>>,
    /// Two clicks must not restore twice.
    turn: tokio::sync::Mutex<()>,
}

impl Undos {
    /// From the clock, so that an ID in an old audit row never names something newer.
    fn next_id(&self) -> i64 {
        self.last_id.fetch_max(clock::now() * 1000, Ordering::Relaxed);
        self.last_id.fetch_add(1, Ordering::Relaxed)
    }

    pub fn keep_tabs(&self, browser: &str, urls: Vec<String>) -> i64 {
        let (id, mut closings) = (self.next_id(), self.closings.lock());
        closings.insert(id, (browser.into(), urls));
        if closings.len() > CLOSINGS_KEPT {
            closings.pop_first();
        }
        id
    }
}

impl Hub {
    /// On the disk before anything is removed.
    pub async fn keep_bookmarks(&self, browser: &str, removal: &Removal) -> Result<i64> {
        let id = self.undos.next_id();
        let content = serde_json::to_string(&(browser, removal)).map_err(Error::internal)?;
        self.store.keep_removal(id, clock::now(), content).await?;
        Ok(id)
    }

    /// Leaves `undo` only on the rows that can still be undone.
    pub async fn mark_undoable(&self, rows: &mut [AuditRow]) -> Result<()> {
        if rows.iter().any(|row| row.undo.is_some()) {
            let mut live: HashSet<_> = self.store.removal_ids().await?.into_iter().collect();
            live.extend(self.undos.closings.lock().keys());
            rows.iter_mut().for_each(|row| row.undo = row.undo.filter(|id| live.contains(id)));
        }
        Ok(())
    }

    /// Says what it did.
    pub async fn undo(&self, id: i64) -> Result<&'static str> {
        let _turn = self.undos.turn.lock().await;
        let screen = &RuleScreen::default();
        let online = |browser: &str| self.browsers.select(Some(browser), false).map(|mut one| one.remove(0));
        let closing = self.undos.closings.lock().get(&id).cloned();
        if let Some((browser, urls)) = closing {
            closed::reopen(Data { relay: &online(&browser)?.relay, screen }, &urls).await?;
            self.undos.closings.lock().remove(&id);
            return Ok("Reopened what an agent had closed");
        }
        let content =
            self.store.removal(id).await?.ok_or_else(|| Code::NotFound.error("that can no longer be undone"))?;
        let (browser, removal): (String, Removal) = serde_json::from_str(&content).map_err(Error::internal)?;
        removal.undo(Data { relay: &online(&browser)?.relay, screen }).await?;
        self.store.drop_removal(id).await?;
        Ok("Restored the bookmarks that an agent had removed")
    }
}
