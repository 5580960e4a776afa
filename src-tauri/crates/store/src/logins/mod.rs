//! Stored logins. Labels and origins are in the database, and secrets in the OS keychain and nowhere else.

mod import;
pub mod rules;
mod totp;

use std::time::Duration;

use rusqlite::{Row, params};
use sctl_api::{Code, Error, state::Login};

pub use self::{import::Export, rules::Secrets, totp::Totp};
use crate::{
    Store,
    database::{Result, unreadable},
    keychain,
    keys::off_thread,
};

/// Long enough to type a password into an unlock prompt.
const UNLOCK_TIME: Duration = Duration::from_secs(45);

impl Store {
    /// In order of label.
    pub async fn logins(&self) -> Result<Vec<Login>> {
        self.on_writer(|db| db.prepare("SELECT * FROM logins ORDER BY lower(label)")?.query_map([], login)?.collect())
            .await
    }

    pub async fn save_login(&self, login: Login) -> Result<()> {
        let Login { id, label, origins, has_username, has_password, has_totp } = login;
        let origins = serde_json::Value::from(origins).to_string();
        self.write(move |db| {
            let row = params![id, label, origins, has_username, has_password, has_totp];
            db.execute("REPLACE INTO logins VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
        })
        .await
    }

    pub async fn delete_login(&self, id: String) -> Result<()> {
        self.write(|db| db.execute("DELETE FROM logins WHERE id = ?", [id]).map(drop)).await
    }
}

fn login(row: &Row<'_>) -> rusqlite::Result<Login> {
    Ok(Login {
        id: row.get(0)?,
        label: row.get(1)?,
        origins: serde_json::from_str(&row.get::<_, String>(2)?).map_err(|cause| unreadable(2, cause))?,
        has_username: row.get(3)?,
        has_password: row.get(4)?,
        has_totp: row.get(5)?,
    })
}

/// One login's place in the keychain.
pub struct Safe {
    account: String,
}

impl Safe {
    /// `installation` keeps the entries of two data directories apart.
    pub fn of(installation: &str, login_id: &str) -> Self {
        Self { account: format!("{installation}/login-{login_id}") }
    }

    pub async fn read(&self) -> sctl_api::Result<Option<Secrets>> {
        let stored = self.open(keychain::get).await?;
        // An entry that another program has rewritten is as good as gone.
        Ok(stored.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub async fn write(&self, secrets: &Secrets) -> sctl_api::Result<()> {
        let json = serde_json::to_string(secrets).map_err(Error::internal)?;
        self.open(move |account| keychain::set(account, &json)).await
    }

    pub async fn delete(&self) -> sctl_api::Result<()> {
        self.open(keychain::delete).await
    }

    /// The keychain's own errors can quote an entry, so none is passed on.
    async fn open<T: Send + 'static>(
        &self,
        work: impl FnOnce(&str) -> std::result::Result<T, keyring::Error> + Send + 'static,
    ) -> sctl_api::Result<T> {
        let locked = || Code::Conflict.error("the keychain is locked, or refused. Unlock it, and try again");
        let account = self.account.clone();
        let attempt = move || {
            work(&account).map_err(|error| match error {
                keyring::Error::TooLong(..) => Error::invalid("this system's keychain cannot hold so long a login"),
                _ if keychain::is_available() => locked(),
                _ => no_keychain(),
            })
        };
        off_thread(UNLOCK_TIME, attempt).await.unwrap_or_else(|| Err(locked()))
    }
}

pub async fn has_keychain() -> bool {
    off_thread(UNLOCK_TIME, keychain::is_available).await == Some(true)
}

pub fn no_keychain() -> Error {
    Code::Unsupported.error(
        "no keychain is running on this system, and sctl keeps logins nowhere else. Start one, such as GNOME Keyring",
    )
}
