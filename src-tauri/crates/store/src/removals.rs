//! What an agent removed, kept so that the person can undo it.

use rusqlite::{OptionalExtension, params};
use sctl_api::Millis;

use crate::{Store, database::Result};

impl Store {
    /// It is on the disk when this returns.
    pub async fn keep_removal(&self, id: i64, at: Millis, content: String) -> Result<()> {
        self.write(move |db| db.execute("REPLACE INTO removals VALUES (?, ?, ?)", params![id, at, content]).map(drop))
            .await
    }

    pub async fn removal(&self, id: i64) -> Result<Option<String>> {
        self.on_writer(move |db| {
            db.query_row("SELECT content FROM removals WHERE id = ?", [id], |row| row.get(0)).optional()
        })
        .await
    }

    pub async fn removal_ids(&self) -> Result<Vec<i64>> {
        self.on_writer(|db| db.prepare("SELECT id FROM removals")?.query_map([], |row| row.get(0))?.collect()).await
    }

    pub async fn drop_removal(&self, id: i64) -> Result<()> {
        self.write(move |db| db.execute("DELETE FROM removals WHERE id = ?", [id]).map(drop)).await?;
        self.audit_changed.send_replace(());
        Ok(())
    }
}
