//! The patterns of `Fetch.enable`, matched as Chrome matches them.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pattern {
    #[serde(skip_serializing_if = "Option::is_none")]
    url_pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_stage: Option<String>,
}

impl Pattern {
    pub fn of_urls(urls: String) -> Self {
        Self { url_pattern: Some(urls), ..Self::default() }
    }

    /// Whether it pauses such a request before that is sent.
    pub fn pauses(&self, url: &str, resource_type: &str) -> bool {
        // The network layer cannot tell these apart.
        let is_script_made = |kind: &str| matches!(kind, "XHR" | "Fetch" | "EventSource");
        let is_wanted = |kind: &str| kind == resource_type || (is_script_made(kind) && is_script_made(resource_type));
        self.request_stage.as_deref() != Some("Response")
            && self.resource_type.as_deref().is_none_or(is_wanted)
            && self.url_pattern.as_deref().is_none_or(|urls| fits(urls.as_bytes(), url.as_bytes()))
    }
}

/// `*` is any text, `?` is one character or none, and a backslash escapes.
fn fits(pattern: &[u8], url: &[u8]) -> bool {
    // For each length, whether the pattern so far fits that much of the URL.
    let mut fit = vec![false; url.len() + 1];
    fit[0] = true;
    let mut pattern = pattern.iter();
    while let Some(&sign) = pattern.next() {
        match sign {
            b'*' => (1..fit.len()).for_each(|end| fit[end] |= fit[end - 1]),
            b'?' => (1..fit.len()).rev().for_each(|end| fit[end] |= fit[end - 1]),
            _ => {
                let letter = if sign == b'\\' { pattern.next() } else { Some(&sign) };
                (1..fit.len()).rev().for_each(|end| fit[end] = fit[end - 1] && letter == Some(&url[end - 1]));
                fit[0] = false;
            }
        }
    }
    fit[url.len()]
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn fits_slowly(pattern: &[u8], url: &[u8]) -> bool {
        match pattern {
            [] => url.is_empty(),
            [b'*', rest @ ..] => (0..=url.len()).any(|taken| fits_slowly(rest, &url[taken..])),
            [b'?', rest @ ..] => (0..=url.len().min(1)).any(|taken| fits_slowly(rest, &url[taken..])),
            [b'\\'] => false,
            [b'\\', letter, rest @ ..] | [letter, rest @ ..] => {
                url.first() == Some(letter) && fits_slowly(rest, &url[1..])
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_table_agrees_with_trying_every_split(pattern in r"[ab*?\\]{0,5}", url in r"[ab*?]{0,5}") {
            let (pattern, url) = (pattern.as_bytes(), url.as_bytes());
            prop_assert_eq!(fits(pattern, url), fits_slowly(pattern, url));
        }
    }
}
