//! Protected entry: what `sctl vault`, the app's logins and a flow's secrets ask of the daemon. None is an MCP tool.

mod receipt;
pub mod request;

use std::fmt;

pub use receipt::{Reason, Receipt, Status, Verification};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::command;
use super::require;
use crate::{Effect, Entry, Need, Operation, Result, Scope, Spec};

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<VaultFill>(), Entry::of::<VaultEntry>(), Entry::of::<VaultRecover>()]
}

/// A value that must not be shown, not even by `{:?}`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for Secret {
    fn from(value: String) -> Self {
        Self(value)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Username,
    Password,
    Totp,
}

display_as_serialized!(Field);

/// Puts one value into one field, and taints the tab.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VaultFill {
    /// Where the value may go.
    pub origins: Vec<String>,
    /// A ref, or else CSS.
    pub element: String,
    pub field: Field,
    pub value: Secret,
    /// Unix seconds.
    pub deadline: Option<f64>,
    /// Works once.
    pub request_id: Option<String>,
    /// Names the tab in place of `tabId`.
    pub target_id: Option<String>,
}

impl Operation for VaultFill {
    const SPEC: Spec = spec("vault_fill", "Fill one field with a secret");
    type Output = Receipt;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        format!(
            "Fill in a {}, unseen",
            if self.field == Field::Totp { "one-time code".into() } else { self.field.to_string() }
        )
    }

    fn validate(&self) -> Result<()> {
        require((1..=8).contains(&self.origins.len()) && all_differ(&self.origins), "give 1 to 8 different origins")?;
        self.origins.iter().try_for_each(|origin| check_origin(origin))?;
        self.request_id.iter().try_for_each(|id| check_id(id, 16))?;
        self.target_id.iter().try_for_each(|id| check_id(id, 8))?;
        check_selector(&self.element).and(check_value(&self.value))
    }
}

/// Fills a whole form and submits it, with all other work shut out meanwhile.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VaultEntry {
    pub origin: String,
    pub fields: Vec<FormField>,
    /// CSS.
    pub submit: String,
    /// Unix seconds.
    pub deadline: f64,
    pub request_id: String,
    pub target_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FormField {
    pub field: Field,
    pub selector: String,
    pub value: Secret,
}

impl VaultEntry {
    pub fn selectors(&self) -> Vec<String> {
        self.fields.iter().map(|field| &field.selector).chain([&self.submit]).cloned().collect()
    }
}

impl Operation for VaultEntry {
    const SPEC: Spec = spec("vault_entry", "Fill in and submit a sign-in form, unseen");
    type Output = Receipt;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        Self::SPEC.description.into()
    }

    fn validate(&self) -> Result<()> {
        let kinds: Vec<_> = self.fields.iter().map(|field| field.field).collect();
        require(kinds.iter().any(|kind| *kind != Field::Username), "give a password or a one-time code")?;
        require(all_differ(&kinds) && all_differ(&self.selectors()), "fields and selectors must all differ")?;
        self.selectors().iter().try_for_each(|selector| check_selector(selector))?;
        self.fields.iter().try_for_each(|field| check_value(&field.value))?;
        check_origin(&self.origin).and(check_id(&self.request_id, 16)).and(check_id(&self.target_id, 8))
    }
}

/// Clears the marker of a tab that has been closed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VaultRecover {
    /// Its exact name or full ID.
    pub browser: String,
    pub target_id: String,
    pub origin: String,
}

command!(VaultRecover => Receipt, "vault_recover", Adds, "Clear the marker of a closed sign-in tab");

const fn spec(name: &'static str, description: &'static str) -> Spec {
    Spec { name, description, scope: Scope::SLOW_PAGE, effect: Effect::MayDestroy, set: None, untrusted: false }
}

/// An origin as a browser spells it, of HTTPS or of HTTP on loopback.
pub fn check_origin(origin: &str) -> Result<()> {
    let is_private = |url: &Url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        None => false,
    };
    let fits = Url::parse(origin).is_ok_and(|url| {
        url.origin().ascii_serialization() == origin
            && (url.scheme() == "https" || (url.scheme() == "http" && is_private(&url)))
    });
    require(fits, "an origin looks like https://id.example.com, with no path; http:// serves only for loopback")
}

pub fn check_id(id: &str, shortest: usize) -> Result<()> {
    let plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    require(plain && (shortest..=128).contains(&id.len()), "an ID has the wrong length or characters")
}

fn check_selector(selector: &str) -> Result<()> {
    require((1..=512).contains(&selector.chars().count()), "a ref or selector has 1 to 512 characters")
}

fn check_value(value: &Secret) -> Result<()> {
    require((1..=8192).contains(&value.0.chars().count()), "a value has 1 to 8192 characters")
}

fn all_differ<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().all(|(index, item)| !items[..index].contains(item))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_exact_and_encrypted_or_local() {
        for origin in ["https://id.shop.test", "https://a.test:8443", "http://localhost:3000", "http://[::1]:80 "] {
            assert_eq!(check_origin(origin).is_ok(), !origin.ends_with(' '), "{origin}");
        }
        let refused = [
            "https://id.shop.test/",
            "https://ID.shop.test",
            "https://id.shop.test:443",
            "https://me@id.shop.test",
            "https://bücher.test",
            "http://id.shop.test",
            "http://localhost.shop.test",
            "blob:https://id.shop.test",
            "null",
        ];
        for origin in refused {
            assert!(check_origin(origin).is_err(), "{origin}");
        }
    }
}
