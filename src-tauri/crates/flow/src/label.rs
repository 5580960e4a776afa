//! How labels are compared.

/// Drops what a reader does not see as text: icon glyphs, invisible characters, spacing and case.
pub fn fold(label: &str) -> String {
    let mut folded = String::with_capacity(label.len());
    let mut gap = false;
    for c in label.chars().filter(|c| !matches!(c, '\u{200b}'..='\u{200d}' | '\u{feff}' | '\u{ad}')) {
        let is_icon = matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..='\u{ffffd}' | '\u{100000}'..='\u{10fffd}');
        if is_icon || c.is_whitespace() {
            gap = !folded.is_empty();
            continue;
        }
        if std::mem::take(&mut gap) {
            folded.push(' ');
        }
        // A capital sigma has two small forms, by its place in the word.
        folded.extend(c.to_lowercase().map(|small| if small == 'ς' { 'σ' } else { small }));
    }
    folded
}

pub const EXACT: u32 = 2;

/// [`EXACT`] if two folded texts are equal, 1 if the label contains the query, else 0.
pub fn score(label: &str, query: &str) -> u32 {
    match query {
        "" => 0,
        _ if label == query => EXACT,
        _ => label.contains(query).into(),
    }
}

/// Like [`score`], but a part of a word does not count.
pub fn score_words(label: &str, query: &str) -> u32 {
    let is_whole = |at: usize| {
        let rest = label[at..].strip_prefix(query);
        rest.is_some_and(|rest| !run_together(&label[..at], query) && !run_together(query, rest))
    };
    match score(label, query) {
        1 => label.char_indices().any(|(at, _)| is_whole(at)).into(),
        other => other,
    }
}

fn run_together(before: &str, after: &str) -> bool {
    // Thai, Lao, Burmese, Khmer, kana and Han are written without spaces.
    let is_spaced_letter = |c: char| {
        c.is_alphanumeric()
            && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
            && !matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
    };
    before.ends_with(is_spaced_letter) && after.starts_with(is_spaced_letter)
}

/// Whether a folded text says enough to find a place by.
pub fn is_telling(text: &str) -> bool {
    text.chars().nth(1).is_some() && text.contains(char::is_alphanumeric) && !is_price(text)
}

fn is_price(text: &str) -> bool {
    let currencies = ["rs.", "rs", "usd", "eur", "gbp", "$", "€", "£"];
    let amount = currencies.iter().find_map(|currency| text.strip_prefix(currency)).unwrap_or(text).trim_start();
    let (whole, decimals) = amount.split_once('.').unwrap_or((amount, "0"));
    let consists_of = |part: &str, allowed: fn(char) -> bool| !part.is_empty() && part.chars().all(allowed);
    consists_of(whole, |c| c.is_ascii_digit() || c == ',') && consists_of(decimals, |c| c.is_ascii_digit())
}
