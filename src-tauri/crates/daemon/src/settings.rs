//! The daemon's settings: read once, kept in memory, and written through.

use std::{collections::HashMap, str::FromStr};

use parking_lot::Mutex;
use sctl_store::{Store, StoreError};

/// Keeps the keychain entries of two data directories apart.
pub const INSTALLATION: &str = "installation";
/// The policy that the person chose in the app.
pub const OPEN_POLICY: &str = "open-policy";
pub const PAUSED: &str = "paused";
/// Set for good once the app has run or a browser was paired under the guarded policy.
pub const PERSON_IN_CHARGE: &str = "person-in-charge";
pub const RETENTION_DAYS: &str = "retention-days";
/// Flows are paced, and actions shown, in paired browsers too.
pub const WATCH_MODE: &str = "watch-mode";
/// No ref from this one on has been handed out.
pub const FIRST_UNUSED_REF: &str = "first-unused-ref";
/// Likewise, by the processes that hold a core of their own.
pub const FIRST_UNUSED_STANDALONE_REF: &str = "first-unused-standalone-ref";

pub struct Settings {
    store: Store,
    values: Mutex<HashMap<String, String>>,
}

impl Settings {
    pub async fn load(store: &Store) -> Result<Self, StoreError> {
        Ok(Self { store: store.clone(), values: Mutex::new(store.settings().await?) })
    }

    pub fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        self.values.lock().get(key)?.parse().ok()
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key) == Some(true)
    }

    pub async fn set(&self, key: &str, value: impl ToString) -> Result<(), StoreError> {
        let value = value.to_string();
        self.store.set_setting(key, &value).await?;
        self.values.lock().insert(key.into(), value);
        Ok(())
    }
}
