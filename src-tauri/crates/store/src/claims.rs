//! Tab claims, kept so that they outlast a restart.

use rusqlite::{Row, params};
use sctl_api::state::{Claim, Owner};

use crate::{
    Store,
    database::{Result, unreadable},
};

impl Store {
    pub async fn claims(&self) -> Result<Vec<Claim>> {
        self.on_writer(|db| {
            db.prepare("SELECT browser, tab, owner, label, process, renewed_at FROM claims")?
                .query_map([], claim)?
                .collect()
        })
        .await
    }

    /// `current` is called on the writer's thread, so that of two saves the later one has the later claims.
    pub async fn save_claims(&self, current: impl FnOnce() -> Option<Vec<Claim>> + Send + 'static) -> Result<()> {
        self.on_writer(|db| {
            let Some(claims) = current() else { return Ok(()) };
            let transaction = db.transaction()?;
            transaction.execute("DELETE FROM claims", [])?;
            for Claim { browser, tab, owner, renewed_at } in claims {
                let row = params![browser, tab, owner.id, owner.label, owner.process, renewed_at];
                transaction.execute("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?)", row)?;
            }
            transaction.commit()
        })
        .await
    }
}

fn claim(row: &Row<'_>) -> rusqlite::Result<Claim> {
    let owner =
        Owner::new(&row.get::<_, String>(2)?, row.get(3)?, row.get(4)?).map_err(|cause| unreadable(2, cause))?;
    Ok(Claim { browser: row.get(0)?, tab: row.get(1)?, owner, renewed_at: row.get(5)? })
}
