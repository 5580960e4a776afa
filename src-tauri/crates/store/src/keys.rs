//! The keys of pairings: in the OS keychain, or in owner-only files where there is none.

use std::{
    collections::HashMap,
    fs, io,
    path::PathBuf,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sctl_api::state::KeyStorage;
use tokio::{sync::oneshot, time::timeout};

use crate::{DataDir, LEGACY_SCRIPTCAT, keychain, private};

/// Shorter than a handshake, so that the extension hears why it must come back.
const READ_TIME: Duration = Duration::from_secs(3);
/// Long enough to type a password into an unlock prompt.
const WRITE_TIME: Duration = Duration::from_secs(30);
/// Each try may raise an unlock prompt, so one that the person dismissed is not raised again at once.
const AFTER_DISMISSAL: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, thiserror::Error)]
pub enum KeyError {
    #[error("The keychain is locked. Unlock it, and sctl connects by itself within a minute.")]
    Locked,
    #[error("The keychain that holds this pairing's key is not running. Start it, or pair again.")]
    NoKeychain,
    #[error("The key file cannot be used: {0}")]
    File(Arc<io::Error>),
}

pub struct Keys {
    folder: PathBuf,
    /// Keeps the entries of two data directories apart in one keychain.
    installation: String,
    reads: Arc<Mutex<HashMap<String, Read>>>,
}

enum Read {
    UnderWay,
    Found(String),
    Dismissed(Instant),
}

impl Keys {
    pub fn new(data_dir: &DataDir, installation: String) -> Self {
        Self { folder: data_dir.keys_dir(), installation, reads: Arc::default() }
    }

    /// Where a new key would go.
    pub async fn storage(&self) -> KeyStorage {
        match off_thread(READ_TIME, keychain::is_available).await {
            Some(true) => KeyStorage::Keychain,
            Some(false) | None => KeyStorage::Files,
        }
    }

    /// `None` means that there is no such key. An error says nothing about that.
    pub async fn load(&self, name: &str, storage: KeyStorage) -> Result<Option<String>, KeyError> {
        if storage == KeyStorage::Files {
            return match fs::read_to_string(self.file(name)) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
                read => read.map(Some).map_err(|cause| KeyError::File(cause.into())),
            };
        }
        let account = self.account(name);
        {
            let mut reads = self.reads.lock();
            match reads.get(&account) {
                Some(Read::Found(key)) => return Ok(Some(key.clone())),
                Some(Read::UnderWay) => return Err(KeyError::Locked),
                Some(Read::Dismissed(at)) if at.elapsed() < AFTER_DISMISSAL => return Err(KeyError::Locked),
                Some(Read::Dismissed(_)) | None => reads.insert(account.clone(), Read::UnderWay),
            };
        }
        let reads = self.reads.clone();
        off_thread(READ_TIME, move || {
            let (result, state) = match keychain::get(&account) {
                Ok(key) => (Ok(key.clone()), key.map(Read::Found)),
                Err(_) if keychain::is_available() => (Err(KeyError::Locked), Some(Read::Dismissed(Instant::now()))),
                Err(_) => (Err(KeyError::NoKeychain), None),
            };
            let mut reads = reads.lock();
            // A new pairing may have replaced the key meanwhile.
            if matches!(reads.get(&account), Some(Read::UnderWay)) {
                reads.remove(&account);
                reads.extend(state.map(|state| (account, state)));
            }
            result
        })
        .await
        .unwrap_or(Err(KeyError::Locked))
    }

    /// Keeps a key, and says where.
    pub async fn save(&self, name: &str, key: String) -> Result<KeyStorage, KeyError> {
        let (account, secret) = (self.account(name), key.clone());
        match off_thread(WRITE_TIME, move || keychain::set(&account, &secret)).await {
            Some(Ok(())) => {
                self.reads.lock().insert(self.account(name), Read::Found(key));
                let _ = fs::remove_file(self.file(name));
                return Ok(KeyStorage::Keychain);
            }
            Some(Err(cause)) => tracing::info!("no keychain to use ({cause}), so the key goes in an owner-only file"),
            None => tracing::warn!("the keychain stayed locked, so the key goes in an owner-only file"),
        }
        self.save_in_file(name, &key).map(|()| KeyStorage::Files)
    }

    pub fn save_in_file(&self, name: &str, key: &str) -> Result<(), KeyError> {
        private::create_dir(&self.folder)
            .and_then(|()| private::write(&self.file(name), key.as_bytes()))
            .map_err(|cause| KeyError::File(cause.into()))
    }

    /// A key that cannot be deleted opens nothing once its pairing is gone, so this does not fail.
    pub async fn delete(&self, name: &str, storage: KeyStorage) {
        let account = self.account(name);
        self.reads.lock().remove(&account);
        let deleted = match storage {
            KeyStorage::Files => fs::remove_file(self.file(name)).is_ok(),
            KeyStorage::Keychain => {
                off_thread(READ_TIME, move || keychain::delete(&account).is_ok()).await == Some(true)
            }
        };
        if !deleted {
            tracing::warn!("the unused key of {name} could not be deleted from the {storage}");
        }
    }

    fn account(&self, name: &str) -> String {
        format!("{}/{name}", self.installation)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        match name {
            // Where the original sctl kept it.
            LEGACY_SCRIPTCAT => self.folder.with_file_name("pairing.key"),
            name => self.folder.join(format!("{name}.key")),
        }
    }
}

/// Not on the runtime's blocking pool, which would keep the process alive for an unanswered prompt.
pub(crate) async fn off_thread<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (done, result) = oneshot::channel();
    thread::spawn(move || done.send(work()).is_ok());
    timeout(limit, result).await.ok()?.ok()
}
