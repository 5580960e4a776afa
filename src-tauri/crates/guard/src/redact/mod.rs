//! Finds filled values in text, however a page is likely to have spelled them, and replaces them.

mod fold;
mod forms;
mod reply;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, collections::BTreeSet, ops::Range};

use aho_corasick::AhoCorasick;
use sctl_api::ops::vault::{Field, Secret};

const REDACTED: &str = "[redacted]";

/// Its work is linear in the text, whatever the number of values.
pub struct Redactor {
    /// Looks at the text as it is.
    spelled: AhoCorasick,
    /// Looks at the [`fold`] of the text, for passwords and codes.
    folded: Option<AhoCorasick>,
}

impl Redactor {
    /// None for no values.
    pub fn new<'a>(values: impl IntoIterator<Item = &'a (Field, Secret)>) -> Option<Self> {
        let (mut spelled, mut folded) = (BTreeSet::new(), BTreeSet::new());
        for (field, value) in values {
            spelled.extend(forms::spelled(*field, value.expose()));
            folded.extend(forms::folded(*field, value.expose()));
        }
        Some(Self { spelled: searcher(spelled)?, folded: searcher(folded) })
    }

    pub fn finds(&self, text: &str) -> bool {
        self.spelled.is_match(text) || self.folded.as_ref().is_some_and(|folded| folded.is_match(&fold::fold(text)))
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.redact_where(text, |_| true)
    }

    /// Whether anything was replaced.
    pub fn redact_in_place(&self, text: &mut String) -> bool {
        let Cow::Owned(redacted) = self.redact(text) else { return false };
        *text = redacted;
        true
    }

    /// For text with a structure of sctl's own, which `is_foreign` tells from what a page wrote.
    pub fn redact_where<'a>(&self, text: &'a str, is_foreign: impl Fn(Range<usize>) -> bool) -> Cow<'a, str> {
        let mut found = self.find(text);
        found.retain(|range| !is_redacted(text, range) && is_foreign(range.clone()));
        if found.is_empty() {
            return text.into();
        }
        found.sort_unstable_by_key(|range| range.start);
        let (mut redacted, mut done) = (String::with_capacity(text.len()), 0);
        for Range { start, end } in found {
            // Overlapping finds go as one, so no form leaves a part of a longer one behind.
            if start >= done {
                redacted.extend([&text[done..start], REDACTED]);
            }
            done = done.max(end);
        }
        (redacted + &text[done..]).into()
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found: Vec<_> = self.spelled.find_overlapping_iter(text).map(|found| found.range()).collect();
        if let Some(folded) = &self.folded {
            let in_fold: Vec<_> = folded.find_overlapping_iter(&fold::fold(text)).map(|found| found.range()).collect();
            found.extend(fold::sources(text, &in_fold));
        }
        found
    }
}

fn searcher(patterns: BTreeSet<String>) -> Option<AhoCorasick> {
    let build = || AhoCorasick::builder().ascii_case_insensitive(true).build(&patterns);
    (!patterns.is_empty()).then(|| build().expect("values are far below the automaton's limits"))
}

/// Text is redacted more than once, and a value can be a part of the word that replaces it.
fn is_redacted(text: &str, range: &Range<usize>) -> bool {
    (range.end.saturating_sub(REDACTED.len())..=range.start)
        .any(|at| text.as_bytes()[at..].starts_with(REDACTED.as_bytes()))
}
