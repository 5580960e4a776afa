use aes_gcm::{Aes256Gcm, KeyInit, aead::Aead};
use base64::prelude::{BASE64_STANDARD, Engine};
use hkdf::Hkdf;
use serde::Serialize;
use sha2::Sha256;

use crate::{Key, secret::random};

const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Eight Crockford base32 characters. It never crosses the extension's socket.
#[derive(Clone, PartialEq, Eq)]
pub struct PairingCode(pub(crate) [u8; 8]);

#[derive(Serialize)]
pub(crate) struct WrappedKey {
    ciphertext: String,
    iv: String,
}

impl PairingCode {
    pub fn generate() -> Self {
        Self(random::<8>().map(|byte| ALPHABET[usize::from(byte % 32)]))
    }

    /// `XXXX-XXXX`.
    pub fn reveal(&self) -> String {
        let text = String::from_utf8_lossy(&self.0);
        format!("{}-{}", &text[..4], &text[4..])
    }

    pub(crate) fn mac_key(&self, prefix: &str) -> Key {
        self.derive(prefix, "pair-mac")
    }

    pub(crate) fn wrap(&self, prefix: &str, key: &Key, iv: [u8; 12]) -> WrappedKey {
        let cipher = Aes256Gcm::new(&self.derive(prefix, "pair-enc").0.into());
        let ciphertext = cipher.encrypt(&iv.into(), key.0.as_slice()).expect("32 bytes are within AES-GCM's limit");
        WrappedKey { ciphertext: BASE64_STANDARD.encode(ciphertext), iv: BASE64_STANDARD.encode(iv) }
    }

    pub(crate) fn derive(&self, prefix: &str, purpose: &str) -> Key {
        let mut key = [0; 32];
        Hkdf::<Sha256>::new(Some(format!("{prefix}pair-salt").as_bytes()), &self.0)
            .expand(format!("{prefix}{purpose}").as_bytes(), &mut key)
            .expect("32 bytes are within HKDF's limit");
        Key(key)
    }
}
