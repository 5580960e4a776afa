//! What protected entry must remember through a crash. No value is ever here.

use rusqlite::params;
use sctl_api::{
    Millis,
    ops::vault::Reason,
    state::{Marker, MarkerKind},
};

use crate::{Store, database::Result};

const MOST_REQUESTS: u32 = 10_000;
/// A full journal drops IDs of this age, whose deadlines lie far behind.
const REQUESTS_KEPT_MS: Millis = 30 * 24 * 3_600_000;
const MOST_NOTES: u32 = 5_000;

/// Facts about a browser, of which the latest are kept.
#[derive(Debug, Clone, Copy)]
pub enum Note {
    /// The target ID of a tab that sctl opened.
    Created,
    /// The loader ID of a document that a caller's script has run in.
    Scripted,
    /// A span of time, `from-to`, in which a marked tab was closed.
    Closed,
    /// `tab origin`: a caller's script could reach that tab's documents of that origin through a window.
    Exposed,
    /// When a CDP client left, or nothing if one has come.
    CdpClient,
}

impl Store {
    pub async fn markers(&self) -> Result<Vec<Marker>> {
        let lines = |text: String| text.lines().map(Into::into).collect();
        self.on_writer(move |db| {
            let mut query = db.prepare(
                "SELECT kind, browser, tab_id, target_id, owner, origins, selectors, since FROM vault_markers",
            )?;
            let markers = query.query_map([], |row| {
                Ok(Marker {
                    // Whatever cannot be read counts as the stricter kind.
                    kind: if row.get::<_, String>(0)? == "taint" { MarkerKind::Taint } else { MarkerKind::Gate },
                    browser: row.get(1)?,
                    tab_id: row.get(2)?,
                    target_id: row.get(3)?,
                    owner: row.get(4)?,
                    origins: lines(row.get(5)?),
                    selectors: lines(row.get(6)?),
                    since: row.get(7)?,
                })
            })?;
            markers.collect()
        })
        .await
    }

    /// Replaces all markers with those that `current` gives on the writer's thread, so that of several saves the
    /// newest wins. They are on the disk when this returns.
    pub async fn save_markers(&self, current: impl FnOnce() -> Vec<Marker> + Send + 'static) -> Result<()> {
        self.write(|db| {
            db.execute("DELETE FROM vault_markers", [])?;
            for Marker { kind, browser, tab_id, target_id, owner, origins, selectors, since } in current() {
                let kind = if kind == MarkerKind::Taint { "taint" } else { "gate" };
                let row =
                    params![kind, browser, tab_id, target_id, owner, origins.join("\n"), selectors.join("\n"), since];
                db.execute("INSERT INTO vault_markers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)?;
            }
            Ok(())
        })
        .await
    }

    /// Uses up a request's ID, by its hash.
    pub async fn use_request(&self, hash: [u8; 32], now: Millis) -> std::result::Result<(), Reason> {
        let used = self.write(move |db| {
            if db.prepare("SELECT 1 FROM vault_requests WHERE hash = ?")?.exists([hash])? {
                return Ok(Err(Reason::RequestAlreadyUsed));
            }
            if db.query_row("SELECT count(*) FROM vault_requests", [], |row| row.get::<_, u32>(0))? >= MOST_REQUESTS
                && db.execute("DELETE FROM vault_requests WHERE at < ?", [now - REQUESTS_KEPT_MS])? == 0
            {
                return Ok(Err(Reason::JournalFull));
            }
            db.execute("INSERT INTO vault_requests VALUES (?, ?)", params![hash, now]).map(|_| Ok(()))
        });
        used.await.unwrap_or(Err(Reason::JournalUnavailable))
    }

    /// It outlives the process, though not a power cut.
    pub async fn add_note(&self, note: Note, browser: String, value: String) -> Result<()> {
        self.on_writer(move |db| {
            let next = "SELECT ifnull(max(number), 0) + 1 FROM vault_notes WHERE kind = ?";
            let number: i64 = db.prepare_cached(next)?.query_row([note as u8], |row| row.get(0))?;
            db.execute("INSERT INTO vault_notes VALUES (?, ?, ?, ?)", params![note as u8, number, browser, value])?;
            let oldest = params![note as u8, number - i64::from(MOST_NOTES)];
            db.execute("DELETE FROM vault_notes WHERE kind = ? AND number <= ?", oldest).map(drop)
        })
        .await
    }

    /// Pairs of browser and value, oldest first.
    pub async fn notes(&self, note: Note) -> Result<Vec<(String, String)>> {
        self.on_writer(move |db| {
            let mut query = db.prepare("SELECT browser, value FROM vault_notes WHERE kind = ? ORDER BY number")?;
            query.query_map([note as u8], |row| row.try_into())?.collect()
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DataDir;

    #[tokio::test]
    async fn a_full_journal_refuses_until_its_entries_are_old() {
        let dir = tempfile::tempdir().expect("a directory");
        let store = Store::open(&DataDir::resolve(Some(dir.path().into())).expect("a path")).expect("a store");
        let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9999) \
                    INSERT INTO vault_requests SELECT randomblob(32), 0 FROM n";
        store.write(|db| db.execute(fill, [])).await.expect("rows");
        assert_eq!(store.use_request([1; 32], 5).await, Ok(()));
        assert_eq!(store.use_request([1; 32], 6).await, Err(Reason::RequestAlreadyUsed));
        assert_eq!(store.use_request([2; 32], 7).await, Err(Reason::JournalFull));
        assert_eq!(store.use_request([2; 32], REQUESTS_KEPT_MS + 1).await, Ok(()));
        assert_eq!(store.use_request([1; 32], REQUESTS_KEPT_MS + 1).await, Err(Reason::RequestAlreadyUsed));
    }
}
