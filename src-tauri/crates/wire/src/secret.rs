use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// A pairing's key, or the control token.
#[derive(Clone, PartialEq, Eq)]
pub struct Key(pub(crate) [u8; 32]);

impl Key {
    pub fn generate() -> Self {
        Self(random())
    }

    pub fn from_hex(text: &str) -> Option<Self> {
        hex::decode(text.trim()).ok()?.try_into().ok().map(Self)
    }

    pub fn to_hex(&self) -> String {
        hex::encode(self.0)
    }

    /// Whether `text` is this key in hex. It compares in constant time.
    pub fn is_spelled(&self, text: &str) -> bool {
        Self::from_hex(text).is_some_and(|given| self.verifies(&[], &given.sign(&[])))
    }

    /// HMAC-SHA-256 of the joined parts, in hex.
    pub(crate) fn sign(&self, parts: &[&str]) -> String {
        hex::encode(self.mac(parts).finalize().into_bytes())
    }

    /// Compares in constant time.
    pub(crate) fn verifies(&self, parts: &[&str], signature: &str) -> bool {
        hex::decode(signature).is_ok_and(|bytes| self.mac(parts).verify_slice(&bytes).is_ok())
    }

    fn mac(&self, parts: &[&str]) -> Hmac<Sha256> {
        let mut mac = Hmac::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        parts.iter().for_each(|part| Mac::update(&mut mac, part.as_bytes()));
        mac
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// `N` random bytes, in hex.
pub fn random_hex<const N: usize>() -> String {
    hex::encode(random::<N>())
}

/// Compares in a time that does not depend on where the two differ.
pub fn is_same_secret(secret: &str, guess: &str) -> bool {
    let key = Key::generate();
    key.verifies(&[guess], &key.sign(&[secret]))
}

pub(crate) fn is_lower_hex(text: &str, bytes: usize) -> bool {
    text.len() == bytes * 2 && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}
