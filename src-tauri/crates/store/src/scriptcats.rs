use rusqlite::params;
use sctl_api::Millis;

use crate::{Store, database::Result};

/// The ID and the name of the ScriptCat that declares neither. Only one such can be paired.
pub const LEGACY_SCRIPTCAT: &str = "scriptcat";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PairedScriptCat {
    pub id: String,
    pub name: String,
    pub product: Option<String>,
    pub product_version: Option<String>,
    pub extension_version: Option<String>,
    pub paired_at: Millis,
}

impl Store {
    pub async fn scriptcats(&self) -> Result<Vec<PairedScriptCat>> {
        self.on_writer(|db| {
            db.prepare("SELECT id, name, paired_at, product, product_version, extension_version FROM scriptcats")?
                .query_map([], |row| {
                    let (id, name, paired_at, product, product_version, extension_version) = row.try_into()?;
                    Ok(PairedScriptCat { id, name, paired_at, product, product_version, extension_version })
                })?
                .collect()
        })
        .await
    }

    pub async fn save_scriptcat(&self, scriptcat: PairedScriptCat) -> Result<()> {
        let PairedScriptCat { id, name, paired_at, product, product_version, extension_version } = scriptcat;
        self.write(move |db| {
            db.execute("DELETE FROM scriptcats WHERE id = ?", [&id])?;
            let values = params![id, name, paired_at, product, product_version, extension_version];
            db.execute("INSERT INTO scriptcats VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
        })
        .await
    }

    pub async fn delete_scriptcat(&self, id: String) -> Result<()> {
        self.write(|db| db.execute("DELETE FROM scriptcats WHERE id = ?", [id]).map(drop)).await
    }
}
