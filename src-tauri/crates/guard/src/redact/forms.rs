//! The spellings of a value that are looked for.

use base64::{Engine, prelude::BASE64_STANDARD};
use sctl_api::ops::vault::Field;

use super::fold;

/// This many of a password's characters in a row count as the password.
const RUN: usize = 8;
/// Anything shorter would be found all over ordinary text.
const SHORTEST_FOLD: usize = 4;
const SHORTEST_BASE64: usize = 6;

const COMPONENT_SAFE: &str = "-_.!~*'()";

/// To be found as they are, but for ASCII letter case.
pub fn spelled(field: Field, value: &str) -> Vec<String> {
    let json = serde_json::Value::from(value).to_string();
    let component = percent_encoded(value, COMPONENT_SAFE);
    let mut forms = vec![
        value.into(),
        json[1..json.len() - 1].into(),
        component.replace("%20", "+"),
        component,
        percent_encoded(value, "-_.!~*'();/?:@&=+$,#"),
        percent_encoded(value, "-_.*").replace("%20", "+"),
        value.chars().map(|c| format!("&#{};", u32::from(c))).collect(),
        value.chars().map(|c| format!("&#x{:x};", u32::from(c))).collect(),
    ];
    let html = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    for quote in ["\"", "&quot;", "&#34;", "&#x22;"] {
        let apostrophes = ["'", "&#39;", "&#x27;", "&apos;"];
        forms.extend(apostrophes.map(|apostrophe| html.replace('"', quote).replace('\'', apostrophe)));
    }
    if field == Field::Password {
        forms.extend(runs(value));
    }
    forms.retain(|form| !form.is_empty());
    forms
}

/// To be found in the fold of a text.
pub fn folded(field: Field, value: &str) -> Vec<String> {
    if field == Field::Username {
        return Vec::new();
    }
    let mut forms = vec![fold::literally(value), fold::fold(value)];
    if field == Field::Password {
        forms = forms.iter().flat_map(|form| runs(form).chain([form.clone()])).collect();
    }
    // What is left of a URL inside another URL after one decoding.
    forms.push(fold::literally(&percent_encoded(value, COMPONENT_SAFE)));
    forms.extend(base64(value).map(|form| fold::literally(&form)));
    forms.retain(|form| form.chars().count() >= SHORTEST_FOLD);
    forms
}

fn runs(value: &str) -> impl Iterator<Item = String> + use<> {
    let characters: Vec<_> = value.chars().collect();
    characters.windows(RUN).map(String::from_iter).collect::<Vec<_>>().into_iter()
}

fn percent_encoded(value: &str, safe: &str) -> String {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || safe.as_bytes().contains(&byte);
    value.bytes().map(|byte| if is_safe(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

/// The value alone, and the characters that it alone decides at each of the three places that it can have in a longer
/// message, such as `user:password`. Each in both alphabets.
fn base64(value: &str) -> impl Iterator<Item = String> {
    let within = [0, 1, 2].map(|before| {
        let encoded = BASE64_STANDARD.encode([&[0; 2][..before], value.as_bytes()].concat());
        encoded.get((8 * before).div_ceil(6)..8 * (before + value.len()) / 6).unwrap_or_default().to_owned()
    });
    let alone = BASE64_STANDARD.encode(value);
    let forms = [alone.trim_end_matches('=').into(), alone].into_iter().chain(within);
    forms.filter(|form| form.len() >= SHORTEST_BASE64).flat_map(|form| [form.replace('+', "-").replace('/', "_"), form])
}
