//! What a login may hold, and the form in which it is kept.

use sctl_api::{Error, Result, ops::vault::check_origin, text};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Totp;

pub const MAX_LABEL: usize = 64;
pub const MAX_ORIGINS: usize = 8;
const MAX_VALUE: usize = 8192;

/// One keychain entry. An empty field is absent.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Secrets {
    pub username: String,
    pub password: String,
    pub totp: String,
}

impl Secrets {
    pub fn check(&self) -> Result<()> {
        if *self == Self::default() {
            return Err(Error::invalid("a login needs a username, a password or a setup key"));
        }
        for (name, value) in [("username", &self.username), ("password", &self.password), ("setup key", &self.totp)] {
            if value.chars().count() > MAX_VALUE || value.contains(['\n', '\r']) {
                return Err(Error::invalid(format!("the {name} must be one line of at most {MAX_VALUE} characters")));
            }
        }
        if self.totp.is_empty() { Ok(()) } else { Totp::parse(&self.totp).map(drop) }
    }
}

pub fn label(given: &str) -> Result<String> {
    let label = given.trim();
    match (1..=MAX_LABEL).contains(&label.chars().count()) && !label.contains(text::is_unprintable) {
        true => Ok(label.into()),
        false => Err(Error::invalid(format!("a login's name has 1 to {MAX_LABEL} visible characters"))),
    }
}

pub fn is_same_label(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// The origin of a host or URL. A bare host means HTTPS.
pub fn origin(site: &str) -> Result<String> {
    let site = site.trim();
    let url = Url::parse(&if site.contains("://") { site.into() } else { format!("https://{site}") }).ok();
    let plain = |host: &str| host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:[]".contains(c));
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https") && url.host_str().is_some_and(plain));
    let wrong = || format!("“{}” is not one website's address, such as id.example.com", text::label(site, 60));
    let origin = url.ok_or_else(|| Error::invalid(wrong()))?.origin().ascii_serialization();
    let unsafe_site =
        |_| format!("{} is not encrypted, and sctl fills in logins over HTTPS only", text::label(&origin, 60));
    check_origin(&origin).map_err(unsafe_site).map_err(Error::invalid)?;
    Ok(origin)
}

pub fn origins(sites: &[String]) -> Result<Vec<String>> {
    let mut origins = Vec::new();
    for site in sites.iter().filter(|site| !site.trim().is_empty()) {
        let origin = origin(site)?;
        if !origins.contains(&origin) {
            origins.push(origin);
        }
        if origins.len() > MAX_ORIGINS {
            break;
        }
    }
    match origins.len() {
        1..=MAX_ORIGINS => Ok(origins),
        _ => Err(Error::invalid(format!("a login has 1 to {MAX_ORIGINS} sites"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_becomes_one_exact_origin_or_is_refused() {
        for (site, expected) in [
            (" ID.Shop.test ", Ok("https://id.shop.test")),
            ("shop.test:8443/login?next=1", Ok("https://shop.test:8443")),
            ("https://me:pw@bücher.test:443/", Ok("https://xn--bcher-kva.test")),
            ("http://localhost:3000/", Ok("http://localhost:3000")),
            ("http://shop.test", Err("not encrypted")),
            ("*.shop.test", Err("not one website")),
            ("android://hash@com.shop/", Err("not one website")),
            ("a.test,b.test", Err("not one website")),
        ] {
            match (origin(site), expected) {
                (Err(error), Err(cause)) => assert!(error.message.contains(cause), "{site}"),
                (found, expected) => assert_eq!(found.as_deref().ok(), expected.ok(), "{site}"),
            }
        }
    }
}
