//! Keeps text from pages and clients harmless where people read it.

/// Shows control, bidirectional and invisible characters as escapes, so that text cannot drive a terminal, fake a
/// line or reorder its neighbours.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// [`printable`] text of at most `limit` characters of the original, with an ellipsis where it was cut.
pub fn label(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}')
}

/// JavaScript writes half of a character that was cut in two as an escape, which would make the whole JSON unparsable.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    /// `\uXXXX`
    const ESCAPE_LENGTH: usize = 6;
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += offset;
        at += match (unit(json, at), unit(json, at + ESCAPE_LENGTH)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 2 * ESCAPE_LENGTH,
            (Some(0xd800..0xe000), _) => {
                json[at..at + ESCAPE_LENGTH].copy_from_slice(b"\\ufffd");
                ESCAPE_LENGTH
            }
            _ => 2,
        };
    }
}

/// JSON as editors accept it. Anything looser is a mistake that the person should hear of.
pub const JSONC: jsonc_parser::ParseOptions = jsonc_parser::ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn rfc3339(time: crate::Millis) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(time).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_text_is_escaped_and_cut_between_characters() {
        assert_eq!(printable("a\u{1b}[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
        assert_eq!(label("🦀🦀🦀", 2), "🦀🦀…");
        assert_eq!(label("ab", 2), "ab");
    }
}
