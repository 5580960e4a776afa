use rusqlite::{Connection, OptionalExtension, Row, params};
use sctl_api::{
    Millis,
    state::{AuditFacets, AuditQuery, AuditRow},
};

use super::terms;
use crate::{Store, database::Result};

const DEFAULT_LIMIT: u32 = 100;
pub const MAX_LIMIT: u32 = 1000;
const MAX_FACET_VALUES: u32 = 500;
const MAX_BUCKETS: u32 = 1000;

impl Store {
    pub async fn audit(&self, query: AuditQuery) -> Result<Vec<AuditRow>> {
        self.read(move |db| Ok(select(db, &query)?)).await
    }

    /// The values seen most lately, in alphabetical order.
    pub async fn audit_facets(&self) -> Result<AuditFacets> {
        self.read(|db| {
            let mut recent = db.prepare(
                "SELECT value FROM (SELECT value FROM audit_facets WHERE kind = ? ORDER BY last_at DESC LIMIT ?)
                 ORDER BY value",
            )?;
            let mut values = |kind: &str| -> rusqlite::Result<Vec<String>> {
                recent.query_map(params![kind, MAX_FACET_VALUES], |row| row.get(0))?.collect()
            };
            Ok(AuditFacets {
                clients: values(terms::CLIENT)?,
                sites: values(terms::SITE)?,
                outcomes: values(terms::OUTCOME)?,
            })
        })
        .await
    }

    /// How many rows fall in each of `buckets` spans of `step`, beginning at `from`.
    pub async fn audit_chart(&self, from: Millis, step: Millis, buckets: u32) -> Result<Vec<u32>> {
        self.read(move |db| {
            let mut count = db.prepare("SELECT count(*) FROM audit WHERE at >= ?1 AND at < ?1 + ?2")?;
            let starts = (0..buckets.min(MAX_BUCKETS)).map(|n| from.saturating_add(step.saturating_mul(n.into())));
            starts.map(|start| Ok(count.query_row([start, step], |row| row.get(0))?)).collect()
        })
        .await
    }
}

pub fn select(db: &Connection, query: &AuditQuery) -> rusqlite::Result<Vec<AuditRow>> {
    let mut after = query.after.unwrap_or(0);
    if let Some(since) = query.since {
        // IDs rise with time, so a time becomes a range of IDs, which both the table and the index can seek.
        let earlier = "SELECT id FROM audit WHERE at < ? ORDER BY at DESC, id DESC LIMIT 1";
        after = after.max(db.query_row(earlier, [since], |row| row.get(0)).optional()?.unwrap_or(0));
    }
    let before = query.before.unwrap_or(i64::MAX);
    let limit = query.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
    match terms::of_query(query) {
        None => db
            .prepare_cached("SELECT * FROM audit WHERE id > ? AND id < ? ORDER BY id DESC LIMIT ?")?
            .query_map(params![after, before, limit], read_row)?
            .collect(),
        Some(expression) => db
            .prepare_cached(
                "SELECT * FROM audit WHERE id IN (
                    SELECT rowid FROM audit_terms WHERE audit_terms MATCH ? AND rowid > ? AND rowid < ?
                    ORDER BY rowid DESC LIMIT ?
                 ) ORDER BY id DESC",
            )?
            .query_map(params![expression, after, before, limit], read_row)?
            .collect(),
    }
}

fn read_row(row: &Row<'_>) -> rusqlite::Result<AuditRow> {
    Ok(AuditRow {
        id: row.get(0)?,
        at: row.get(1)?,
        client: row.get(2)?,
        browser: row.get(3)?,
        tab_id: row.get(4)?,
        site: row.get(5)?,
        operation: row.get(6)?,
        summary: row.get(7)?,
        decision: row.get(8)?,
        outcome: row.get(9)?,
        duration_ms: row.get(10)?,
        result_bytes: row.get(11)?,
        undo: row.get(12)?,
    })
}
