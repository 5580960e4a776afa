use std::collections::HashMap;

use crate::{Store, database::Result};

impl Store {
    pub async fn settings(&self) -> Result<HashMap<String, String>> {
        self.on_writer(|db| {
            db.prepare("SELECT key, value FROM settings")?.query_map([], |row| row.try_into())?.collect()
        })
        .await
    }

    pub async fn set_setting(&self, key: &str, value: impl ToString) -> Result<()> {
        let pair = [key.to_owned(), value.to_string()];
        self.write(|db| db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", pair).map(drop)).await
    }
}
