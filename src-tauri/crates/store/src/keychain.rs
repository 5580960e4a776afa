//! The OS keychain. Every function here can block for as long as an unlock prompt is up.

use std::sync::atomic::{AtomicBool, Ordering};

use keyring::{Entry, Error};

const SERVICE: &str = "sctl";

pub fn is_available() -> bool {
    reach_service().and_then(|()| Entry::new(SERVICE, "probe")).is_ok()
}

pub fn get(account: &str) -> Result<Option<String>, Error> {
    match entry(account)?.get_password() {
        Err(Error::NoEntry) => Ok(None),
        other => other.map(Some),
    }
}

pub fn set(account: &str, secret: &str) -> Result<(), Error> {
    entry(account)?.set_password(secret)
}

pub fn delete(account: &str) -> Result<(), Error> {
    match entry(account)?.delete_credential() {
        Err(Error::NoEntry) => Ok(()),
        other => other,
    }
}

fn entry(account: &str) -> Result<Entry, Error> {
    // keyring remembers its first failure for good, and at login sctl can start before the Secret Service does.
    // So it is not asked until the service answers.
    static HAS_ANSWERED: AtomicBool = AtomicBool::new(false);
    if !HAS_ANSWERED.load(Ordering::Relaxed) {
        reach_service()?;
        HAS_ANSWERED.store(true, Ordering::Relaxed);
    }
    Entry::new(SERVICE, account)
}

fn reach_service() -> Result<(), Error> {
    #[cfg(target_os = "linux")]
    zbus_secret_service_keyring_store::Store::new()?;
    Ok(())
}
