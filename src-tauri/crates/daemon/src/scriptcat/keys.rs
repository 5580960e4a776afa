//! Where ScriptCats' keys are. A handshake has five seconds and a keychain may want a password, so a new key goes into
//! a file, and moves to the keychain afterwards. While there is a file, it is the key.

use sctl_api::{Error, Result, state::KeyStorage};
use sctl_store::{KeyError, LEGACY_SCRIPTCAT};
use sctl_wire::Key;

use crate::hub::Hub;

pub fn is_in_file(hub: &Hub, id: &str) -> bool {
    hub.keys.file(&name(id)).exists()
}

pub async fn load(hub: &Hub, id: &str) -> Result<Option<Key>, KeyError> {
    let key = match hub.keys.load(&name(id), KeyStorage::Files).await? {
        None => hub.keys.load(&name(id), KeyStorage::Keychain).await?,
        key => key,
    };
    Ok(key.as_deref().and_then(Key::from_hex))
}

pub fn save(hub: &Hub, id: &str, key: &Key) -> Result<()> {
    hub.keys.save_in_file(&name(id), &key.to_hex()).map_err(Error::internal)
}

pub async fn move_to_keychain(hub: &Hub, id: &str, key: &Key) {
    if let Err(cause) = hub.keys.save(&name(id), key.to_hex()).await {
        tracing::error!("{cause}");
    }
}

pub async fn delete(hub: &Hub, id: &str) {
    hub.keys.delete(&name(id), if is_in_file(hub, id) { KeyStorage::Files } else { KeyStorage::Keychain }).await;
}

/// A browser chooses its own ID too, so the two are kept apart.
fn name(id: &str) -> String {
    if id == LEGACY_SCRIPTCAT { id.into() } else { format!("scriptcat-{id}") }
}
