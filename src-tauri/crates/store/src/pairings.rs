use std::collections::HashMap;

use rusqlite::params;
use sctl_api::state::{KeyStorage, Policy};

use crate::{
    Store,
    database::{Result, variant},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PairedBrowser {
    pub id: String,
    pub name: String,
    pub product: Option<String>,
    pub product_version: Option<String>,
    pub extension_version: Option<String>,
    pub key_storage: KeyStorage,
}

impl Store {
    pub async fn browsers(&self) -> Result<Vec<PairedBrowser>> {
        self.on_writer(|db| {
            db.prepare("SELECT id, name, product, product_version, extension_version, key_storage FROM browsers")?
                .query_map([], |row| {
                    Ok(PairedBrowser {
                        id: row.get(0)?,
                        name: row.get(1)?,
                        product: row.get(2)?,
                        product_version: row.get(3)?,
                        extension_version: row.get(4)?,
                        key_storage: variant(row, 5)?,
                    })
                })?
                .collect()
        })
        .await
    }

    pub async fn save_browser(&self, browser: PairedBrowser) -> Result<()> {
        let PairedBrowser { id, name, product, product_version, extension_version, key_storage } = browser;
        self.write(move |db| {
            db.execute("DELETE FROM browsers WHERE id = ?", [&id])?;
            let values = params![id, name, product, product_version, extension_version, key_storage.to_string()];
            db.execute("INSERT INTO browsers VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
        })
        .await
    }

    pub async fn delete_browser(&self, id: String) -> Result<()> {
        self.write(|db| db.execute("DELETE FROM browsers WHERE id = ?", [id]).map(drop)).await
    }

    /// The policy that each browser was paired under, or that the person has since chosen. Forgotten ones included.
    pub async fn browser_policies(&self) -> Result<HashMap<String, Policy>> {
        self.on_writer(|db| {
            db.prepare("SELECT id, policy FROM browser_policies")?
                .query_map([], |row| Ok((row.get(0)?, variant(row, 1)?)))?
                .collect()
        })
        .await
    }

    pub async fn set_browser_policy(&self, id: String, policy: Policy) -> Result<()> {
        let pair = [id, policy.to_string()];
        self.write(|db| db.execute("INSERT OR REPLACE INTO browser_policies VALUES (?, ?)", pair).map(drop)).await
    }
}
