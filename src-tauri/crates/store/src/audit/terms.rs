//! What the full-text index holds for a row, and how a query is put to it.
//!
//! Words are split here, and the index splits at spaces only, so a search is never read as query syntax.

use sctl_api::state::{AuditQuery, AuditRow};
use sha2::{Digest, Sha256};

pub const CLIENT: &str = "client";
pub const SITE: &str = "site";
pub const OUTCOME: &str = "outcome";

/// A longer search is cut, which keeps its time bounded.
const MAX_SEARCH_WORDS: usize = 16;

pub fn facets(row: &AuditRow) -> impl Iterator<Item = (&'static str, &str)> {
    [(CLIENT, Some(&row.client)), (SITE, row.site.as_ref()), (OUTCOME, Some(&row.outcome))]
        .into_iter()
        .filter_map(|(kind, value)| Some((kind, value?.as_str())))
}

pub fn of_row(row: &AuditRow) -> String {
    let failed = (!matches!(row.outcome.as_str(), "ok" | "started")).then_some((OUTCOME, "failed"));
    let tags = facets(row).chain(failed).map(|(kind, value)| tag(kind, value));
    let texts = [&row.client, &row.operation, &row.summary, &row.outcome].into_iter();
    let texts = texts.chain(&row.site).chain(&row.browser).chain(&row.decision);
    tags.chain(texts.flat_map(|text| words(text))).collect::<Vec<_>>().join(" ")
}

/// The `MATCH` expression, unless the query takes every row.
pub fn of_query(query: &AuditQuery) -> Option<String> {
    let filters = [(CLIENT, &query.client), (SITE, &query.site), (OUTCOME, &query.outcome)];
    let tags = filters.into_iter().filter_map(|(kind, value)| Some(format!("\"{}\"", tag(kind, value.as_ref()?))));
    let searched = query.search.iter().flat_map(|text| words(text)).take(MAX_SEARCH_WORDS);
    tags.chain(searched.map(|word| format!("\"{word}\"*"))).reduce(|all, term| all + " AND " + &term)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Begins with a character that no word holds.
fn tag(kind: &str, value: &str) -> String {
    format!("§{}", hex::encode(&Sha256::new().chain_update(kind).chain_update(value).finalize()[..8]))
}
