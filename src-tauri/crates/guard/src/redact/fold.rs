//! Text with its escapes decoded, in lower case, and without what pages put between the characters of a value.

use std::ops::Range;

pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    walk(text, |_, c| folded.push(c));
    folded
}

/// Like [`fold`], for a value in which nothing is an escape.
pub fn literally(text: &str) -> String {
    let mut folded = String::new();
    text.chars().for_each(|c| simplify(c, |c| folded.push(c)));
    folded
}

/// The parts of `text` that these parts of its fold came from.
pub fn sources(text: &str, ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    if ranges.is_empty() {
        return Vec::new();
    }
    let mut wanted: Vec<_> = ranges.iter().flat_map(|range| [range.start, range.end - 1]).collect();
    wanted.sort_unstable();
    let (mut origins, mut length) = (Vec::with_capacity(wanted.len()), 0);
    walk(text, |source, c| {
        length += c.len_utf8();
        while origins.len() < wanted.len() && wanted[origins.len()] < length {
            origins.push(source.clone());
        }
    });
    let origin = |byte: usize| &origins[wanted.partition_point(|other| *other < byte)];
    ranges.iter().map(|range| origin(range.start).start..origin(range.end - 1).end).collect()
}

/// Tells each character of the fold, and where in `text` it stood.
fn walk(text: &str, mut tell: impl FnMut(Range<usize>, char)) {
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let (c, length) = match byte {
            b'%' | b'&' | b'\\' => unescape(&text[at..]).unwrap_or((byte.into(), 1)),
            ..0x80 => (byte.into(), 1),
            _ => text[at..].chars().next().map_or(('?', 1), |c| (c, c.len_utf8())),
        };
        simplify(c, |c| tell(at..at + length, c));
        at += length;
    }
}

#[inline]
fn simplify(c: char, mut tell: impl FnMut(char)) {
    match c {
        // A form's encoding writes a space as a plus.
        ..=' ' | '-' | '+' => {}
        ..='\u{7f}' => tell(c.to_ascii_lowercase()),
        '\u{ad}' | '\u{200b}'..='\u{2015}' | '\u{2060}' | '\u{2212}' => {}
        _ if c.is_whitespace() => {}
        // By way of upper case, where ß is SS.
        _ => c.to_uppercase().flat_map(char::to_lowercase).for_each(tell),
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn unescape(text: &str) -> Option<(char, usize)> {
    const NAMED: [(&str, char); 9] = [
        ("&amp;", '&'),
        ("&lt;", '<'),
        ("&gt;", '>'),
        ("&quot;", '"'),
        ("&apos;", '\''),
        ("&nbsp;", ' '),
        ("\\\"", '"'),
        ("\\\\", '\\'),
        ("\\/", '/'),
    ];
    let number = |digits: Option<&str>, radix| u32::from_str_radix(digits?, radix).ok();
    if text.starts_with('%') {
        let byte = |index: usize| number(text.get(3 * index..3 * index + 3)?.strip_prefix('%'), 16);
        let mut bytes = [byte(0)? as u8, 0, 0, 0];
        let length = (bytes[0].leading_ones() as usize).clamp(1, 4);
        for (index, slot) in bytes.iter_mut().enumerate().take(length).skip(1) {
            *slot = byte(index)? as u8;
        }
        Some((str::from_utf8(&bytes[..length]).ok()?.chars().next()?, 3 * length))
    } else if let Some(rest) = text.strip_prefix("&#") {
        let digits = &rest[..rest.bytes().take(10).position(|byte| byte == b';')?];
        let code = number(digits.strip_prefix(['x', 'X']), 16).or_else(|| number(Some(digits), 10))?;
        Some((char::from_u32(code)?, digits.len() + 3))
    } else if let Some(rest) = text.strip_prefix("\\u") {
        Some((char::from_u32(number(rest.get(..4), 16)?)?, 6))
    } else {
        NAMED.iter().find(|(escape, _)| text.starts_with(escape)).map(|(escape, c)| (*c, escape.len()))
    }
}
