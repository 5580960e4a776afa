//! From URLs to the sites that grants and rules speak of.

use std::{net::IpAddr, path::PathBuf};

use sctl_api::{Error, Location, Result, text};
use url::{Host, Url};

/// Stands where a site would, for documents that no site made. No host can be spelled like it.
const NO_SITE: &str = "(pages with no site)";

const NO_SCHEME: &str = "the URL does not begin with http:// or https://";

/// Whose a document is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// A host, without `www.`.
    Site(String),
    /// A page of the browser or of an extension, as `scheme://host`.
    Internal(String),
    File(PathBuf),
    /// An empty page or an error page, which no site made.
    Blank,
    /// A `data:` document that no site made, or one whose owner cannot be told.
    Unowned,
}

impl Place {
    pub fn of(location: &Location) -> Self {
        match (Self::of_url(&location.url), &location.maker) {
            (Self::Blank | Self::Unowned, Some(maker)) => Self::of_url(maker),
            (place, _) => place,
        }
    }

    pub fn of_url(url: &str) -> Self {
        let mut url = url;
        while let Some(inner) = ["blob:", "filesystem:", "view-source:"].iter().find_map(|s| url.strip_prefix(s)) {
            url = inner;
        }
        let Ok(parsed) = Url::parse(url) else {
            return if url.is_empty() { Self::Blank } else { Self::Unowned };
        };
        match (parsed.scheme(), parsed.host()) {
            ("http" | "https", Some(host)) => Self::Site(site_of(&host)),
            ("file", _) => parsed.to_file_path().map_or(Self::Unowned, Self::File),
            ("about" | "chrome-error", _) => Self::Blank,
            (scheme, Some(host)) => Self::Internal(format!("{scheme}://{}", host.to_string().to_lowercase())),
            (_, None) => Self::Unowned,
        }
    }

    /// The name that grants, rules and the audit log know it by.
    pub fn site(&self) -> &str {
        match self {
            Self::Site(site) | Self::Internal(site) => site,
            Self::File(_) => "(local files)",
            Self::Blank | Self::Unowned => NO_SITE,
        }
    }

    /// A domain with all its subdomains, as grants for cookies name it.
    pub fn of_domain(domain: &str) -> Result<Self> {
        rule_pattern(&format!("*.{}", domain.trim_start_matches('.'))).map(Self::Site)
    }

    pub(crate) fn registrable_domain(&self) -> &str {
        psl::domain_str(self.site()).unwrap_or(self.site())
    }

    pub fn is_siteless(&self) -> bool {
        matches!(self, Self::Blank | Self::Unowned)
    }
}

/// Checks a URL that a client wants loaded, and spells it so that the browser reads it the same way.
pub fn url_to_open(url: &str) -> Result<Url> {
    let refuse = |why: &str| Error::invalid(format!("{why}; give a whole URL, such as https://example.com/"));
    let parsed = Url::parse(url).map_err(|cause| match cause {
        url::ParseError::RelativeUrlWithoutBase => refuse(NO_SCHEME),
        cause => refuse(&format!("the URL cannot be read ({cause})")),
    })?;
    match parsed.scheme() {
        "http" | "https" | "data" | "chrome" | "edge" | "brave" | "chrome-extension" => Ok(parsed),
        "file" if parsed.to_file_path().is_ok() => Ok(parsed),
        "about" if parsed.path() == "blank" => Ok(parsed),
        "blob" if matches!(Place::of_url(parsed.as_str()), Place::Site(_)) => Ok(parsed),
        // As in localhost:3000.
        _ if parsed.path().starts_with(|c: char| c.is_ascii_digit()) => Err(refuse(NO_SCHEME)),
        scheme => Err(refuse(&format!("sctl does not open this {}: URL", text::label(scheme, 30)))),
    }
}

/// What a person typed (a host, a URL, or `*.example.com`) as a rule's `site`.
pub fn rule_pattern(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let address = typed.split_once("://").map_or(typed, |(_, rest)| rest);
    let (wildcard, address) = address.strip_prefix("*.").map_or(("", address), |domain| ("*.", domain));
    match Url::parse(&format!("http://{address}")).ok().as_ref().and_then(Url::host).map(|host| site_of(&host)) {
        Some(site) if !site.is_empty() && !site.contains(['*', ',', '(']) && !address.starts_with(['.', '/']) => {
            Ok(format!("{wildcard}{site}"))
        }
        _ => Err(Error::invalid(format!(
            "“{}” is not a site; give a host such as example.com, or *.example.com for a whole domain",
            text::label(typed, 80)
        ))),
    }
}

pub(crate) fn pattern_covers(pattern: &str, site: &str) -> bool {
    match pattern.strip_prefix("*.") {
        Some(domain) => site.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
        None => pattern == site,
    }
}

fn site_of(host: &Host<&str>) -> String {
    match host {
        Host::Domain(domain) => {
            let domain = domain.trim_end_matches('.');
            // www.github.io is somebody's site, and github.io is somebody else's.
            domain.strip_prefix("www.").filter(|rest| psl::domain_str(rest).is_some()).unwrap_or(domain).into()
        }
        Host::Ipv4(ip) => ip.to_string(),
        Host::Ipv6(ip) => match ip.to_canonical() {
            IpAddr::V4(ip) => ip.to_string(),
            IpAddr::V6(ip) => format!("[{ip}]"),
        },
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_document_belongs_to_the_host_that_serves_or_made_it() {
        for (url, maker, site) in [
            ("https://example.com:8443/a?b#c", None, "example.com"),
            ("http://WWW.Example.COM./", None, "example.com"),
            ("https://mail.example.com/", None, "mail.example.com"),
            ("https://www.github.io/", None, "www.github.io"),
            ("https://bank.example:pw@evil.example/", None, "evil.example"),
            ("https://evil.example\\@bank.example/", None, "evil.example"),
            ("https://bücher.example/", None, "xn--bcher-kva.example"),
            ("https://аpple.com/", None, "xn--pple-43d.com"),
            ("http://localhost:3000/", None, "localhost"),
            ("http://0x7f.1/", None, "127.0.0.1"),
            ("http://[::ffff:127.0.0.1]/", None, "127.0.0.1"),
            ("blob:https://example.com/6f1c", None, "example.com"),
            ("blob:null/6f1c", Some("https://example.com"), "example.com"),
            ("view-source:https://example.com/", None, "example.com"),
            ("about:blank", Some("https://example.com"), "example.com"),
            ("about:srcdoc", Some("https://example.com/page"), "example.com"),
            ("data:text/html,<p>https://bank.example", Some("https://example.com"), "example.com"),
            ("data:text/html,x", None, NO_SITE),
            ("https://example.com/", Some("https://other.example"), "example.com"),
            ("chrome://Settings/passwords", None, "chrome://settings"),
        ] {
            assert_eq!(Place::of(&Location { url: url.into(), maker: maker.map(Into::into) }).site(), site, "{url}");
        }
    }

    #[test]
    fn a_rule_covers_its_host_or_its_domain() {
        for (typed, site, covers) in [
            ("example.com", "example.com", true),
            (" https://www.Example.com:444/login ", "example.com", true),
            ("example.com", "mail.example.com", false),
            ("*.example.com", "example.com", true),
            ("https://*.example.com/", "a.b.example.com", true),
            ("*.example.com", "badexample.com", false),
            ("*.example.com", "example.com.evil.test", false),
            ("bücher.example", "xn--bcher-kva.example", true),
            ("localhost:3000", "localhost", true),
        ] {
            assert_eq!(pattern_covers(&rule_pattern(typed).unwrap(), site), covers, "{typed} on {site}");
        }
        for typed in ["", "*", "*.", "a b", "ex*mple.com", "a.com,b.com", ".example.com", "file:///etc"] {
            assert!(rule_pattern(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn unknown_schemes_are_not_opened() {
        for url in
            ["javascript:1", " JavaScript:1", "view-source:https://a.test", "a.test", "localhost:80", "about:flags"]
        {
            assert!(url_to_open(url).is_err(), "{url}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_rule_typed_as_a_url_covers_that_url(
            url in "https?://([a-z]{1,3}(:[a-z]{1,2})?@)?(www\\.)?[a-cAé]{1,4}(\\.[a-c]{1,3}){0,2}\\.?(:[1-9]{1,3})?/.{0,5}",
        ) {
            let place = Place::of_url(url_to_open(&url).unwrap().as_str());
            prop_assert!(pattern_covers(&rule_pattern(&url).unwrap(), place.site()));
        }
    }
}
