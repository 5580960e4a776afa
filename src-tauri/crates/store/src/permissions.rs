use rusqlite::params;
use sctl_api::state::{Grant, Rule};

use crate::{
    Store,
    database::{Result, unreadable, variant},
};

impl Store {
    pub async fn rules(&self) -> Result<Vec<Rule>> {
        self.on_writer(|db| {
            db.prepare("SELECT site, kind, client FROM rules ORDER BY rowid")?
                .query_map([], |row| Ok(Rule { site: row.get(0)?, kind: variant(row, 1)?, client: row.get(2)? }))?
                .collect()
        })
        .await
    }

    pub async fn add_rule(&self, rule: Rule) -> Result<()> {
        self.on_rule("INSERT OR IGNORE INTO rules VALUES (?, ?, ?)", rule).await
    }

    pub async fn remove_rule(&self, rule: Rule) -> Result<()> {
        self.on_rule("DELETE FROM rules WHERE site = ? AND kind = ? AND client IS ?", rule).await
    }

    async fn on_rule(&self, statement: &'static str, rule: Rule) -> Result<()> {
        self.write(move |db| db.execute(statement, params![rule.site, rule.kind.to_string(), rule.client]).map(drop))
            .await
    }

    pub async fn grants(&self) -> Result<Vec<Grant>> {
        self.on_writer(|db| {
            db.prepare("SELECT client, privilege, created_at, last_used_at, expires_at FROM grants ORDER BY rowid")?
                .query_map([], |row| {
                    let privilege: String = row.get(1)?;
                    Ok(Grant {
                        client: row.get(0)?,
                        privilege: serde_json::from_str(&privilege).map_err(|cause| unreadable(1, cause))?,
                        created_at: row.get(2)?,
                        last_used_at: row.get(3)?,
                        expires_at: row.get(4)?,
                    })
                })?
                .collect()
        })
        .await
    }

    /// Replaces all grants with those that `current` gives when its turn comes, so that the last write is the truth.
    pub async fn save_grants(&self, current: impl FnOnce() -> Vec<Grant> + Send + 'static) -> Result<()> {
        self.write(|db| {
            db.execute("DELETE FROM grants", [])?;
            let mut insert = db.prepare("INSERT INTO grants VALUES (?, ?, ?, ?, ?)")?;
            for grant in current() {
                let privilege = serde_json::to_string(&grant.privilege).map_err(|cause| unreadable(1, cause))?;
                insert.execute(params![
                    grant.client,
                    privilege,
                    grant.created_at,
                    grant.last_used_at,
                    grant.expires_at
                ])?;
            }
            Ok(())
        })
        .await
    }
}
