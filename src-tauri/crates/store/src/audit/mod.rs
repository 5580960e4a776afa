//! The audit log.

pub(crate) mod backlog;
mod export;
mod query;
mod terms;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use rusqlite::{Connection, params};
use sctl_api::{Millis, state::AuditRow};
use tokio::sync::watch;

use crate::{Store, database::Result};

/// Rows deleted in one transaction, so that other writes get their turn.
const PRUNE_STEP: usize = 2000;

impl Store {
    /// Changes whenever rows were written or deleted.
    pub fn audit_changes(&self) -> watch::Receiver<()> {
        self.audit_changed.subscribe()
    }

    /// Writes a row to the disk before it returns, and gives its ID. Recording a row with that ID replaces it.
    pub async fn record_durably(&self, row: AuditRow) -> Result<i64> {
        let id = self.write(|db| append(db, &[row])).await?;
        self.audit_changed.send_replace(());
        Ok(id)
    }

    pub async fn prune_audit(&self, older_than: Millis) -> Result<()> {
        const OLDEST: &str = "SELECT id FROM audit WHERE at < ?1 ORDER BY at, id LIMIT ?2";
        loop {
            let deleted = self
                .write(move |db| {
                    let bounds = params![older_than, PRUNE_STEP as i64];
                    db.execute("DELETE FROM removals WHERE at < ?", [older_than])?;
                    db.execute("DELETE FROM audit_facets WHERE last_at < ?", [older_than])?;
                    db.execute(&format!("DELETE FROM audit_terms WHERE rowid IN ({OLDEST})"), bounds)?;
                    db.execute(&format!("DELETE FROM audit WHERE id IN ({OLDEST})"), bounds)
                })
                .await?;
            if deleted > 0 {
                self.audit_changed.send_replace(());
            }
            if deleted < PRUNE_STEP {
                return Ok(());
            }
        }
    }

    pub async fn clear_audit(&self) -> Result<()> {
        self.write(|db| {
            db.execute_batch(
                "DELETE FROM audit; DELETE FROM audit_facets; DELETE FROM removals;
                 INSERT INTO audit_terms (audit_terms) VALUES ('delete-all')",
            )
        })
        .await?;
        self.audit_changed.send_replace(());
        // Gives the room back, and leaves no cleared row in the write-ahead log.
        self.on_writer(|db| db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")).await
    }
}

/// Gives the ID of the last row.
pub(crate) fn append(db: &Connection, rows: &[AuditRow]) -> rusqlite::Result<i64> {
    let mut insert =
        db.prepare_cached("REPLACE INTO audit VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut index = db.prepare_cached("REPLACE INTO audit_terms (rowid, terms) VALUES (?, ?)")?;
    let mut facets = HashMap::new();
    let mut id = 0;
    for row in rows {
        id = insert.insert(params![
            row.id,
            row.at,
            row.client,
            row.browser,
            row.tab_id,
            row.site,
            row.operation,
            row.summary,
            row.decision,
            row.outcome,
            row.duration_ms,
            row.result_bytes,
            row.undo,
        ])?;
        index.execute(params![id, terms::of_row(row)])?;
        facets.extend(terms::facets(row).map(|facet| (facet, row.at)));
    }
    let mut note = db.prepare_cached(
        "INSERT INTO audit_facets VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET last_at = max(last_at, ?3)",
    )?;
    for ((kind, value), at) in facets {
        note.execute(params![kind, value, at])?;
    }
    Ok(id)
}
