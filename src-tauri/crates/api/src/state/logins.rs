use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ops::vault::Secret;

/// What is known of a stored login without opening the keychain.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub id: String,
    pub label: String,
    pub origins: Vec<String>,
    pub has_username: bool,
    pub has_password: bool,
    pub has_totp: bool,
}

/// A login as the person typed it. A secret that is null stays as it is stored, and an empty one is removed.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct LoginDraft {
    /// Of the login that this edits.
    pub id: Option<String>,
    pub label: String,
    /// Hosts, origins or URLs.
    pub sites: Vec<String>,
    #[ts(type = "string | null")]
    pub username: Option<Secret>,
    #[ts(type = "string | null")]
    pub password: Option<Secret>,
    /// An `otpauth://` link, or base32.
    #[ts(type = "string | null")]
    pub totp: Option<Secret>,
}

/// What a password manager's export holds, without its passwords.
#[derive(Debug, Clone, Serialize, TS)]
pub struct ImportPreview {
    pub path: std::path::PathBuf,
    /// Of the file, so that what is imported is what was shown.
    pub digest: String,
    pub rows: Vec<ImportRow>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImportRow {
    /// Where it starts in the file.
    pub line: u64,
    pub label: String,
    pub origins: Vec<String>,
    pub username: String,
    pub has_totp: bool,
    /// Why it cannot be imported.
    pub problem: Option<String>,
    /// What of it would be left out.
    pub caveat: Option<String>,
    /// It is archived, or looks like a login that is stored already.
    pub doubt: Option<String>,
}
