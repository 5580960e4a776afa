//! The domain tools, through the `chrome.*` APIs. Where several IDs are given, all are checked before any is changed.

pub mod arrange;
pub mod bookmarks;
pub mod closed;
pub mod cookies;
pub mod downloads;
pub mod extensions;
pub mod history;
pub mod reading_list;
pub mod removal;

use std::{
    collections::{BTreeMap, HashSet},
    hash::Hash,
};

use futures_util::future::try_join_all;
use sctl_api::{Code, Error, Millis, Result};
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, value::RawValue};

use crate::relay::{Part, Relay};

/// A result, already written, since a list can be megabytes long.
pub type Json = Box<RawValue>;

/// Like `json!`, for a [`Json`].
#[macro_export]
macro_rules! result {
    ($($json:tt)+) => {
        $crate::data::written(&serde_json::json!($($json)+))
    };
}

pub fn written(result: &impl Serialize) -> Json {
    serde_json::value::to_raw_value(result).expect("results have string keys and serialize")
}

/// What the person's rules keep from one client.
pub trait Screen: Sync {
    /// False only if nothing at all is hidden.
    fn may_hide(&self) -> bool;

    fn hides(&self, url: &str) -> bool;

    /// Whether it spells out a filled secret, which a search for its first characters must not confirm.
    fn hides_text(&self, text: &str) -> bool;

    /// Whether a tab that closed at this time may have held a secret.
    fn hides_closed(&self, at: Millis) -> bool;

    /// `domain` is as Chrome gives it: with a leading dot if subdomains get the cookie too.
    fn hides_cookie(&self, domain: &str) -> bool;
}

/// One browser's data, as one client may see it.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    pub relay: &'a Relay,
    pub screen: &'a dyn Screen,
}

impl Data<'_> {
    /// Enough of a long list to fill a page of `limit` and to tell whether there is more.
    async fn first<T: DeserializeOwned>(&self, function: &str, arguments: Value, limit: usize) -> Result<Vec<T>> {
        let take = (!self.screen.may_hide()).then_some(limit + 1);
        self.relay.chrome_list(function, arguments, Part { take, fields: None }).await
    }

    async fn call(&self, function: &str, arguments: Value) -> Result<()> {
        self.relay.chrome::<IgnoredAny>(function, arguments).await.map(drop)
    }

    /// One call for each set of arguments, all sent together.
    async fn call_each(&self, function: &str, arguments: impl Iterator<Item = Value>) -> Result<()> {
        try_join_all(arguments.map(|arguments| self.call(function, arguments))).await.map(drop)
    }
}

/// `{<key>: [at most limit items], hasMore}`.
fn page<T: Serialize>(key: &str, items: impl IntoIterator<Item = T>, limit: usize) -> Json {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Page<'a, T> {
        #[serde(flatten)]
        items: BTreeMap<&'a str, Vec<T>>,
        has_more: bool,
    }
    let mut items = items.into_iter();
    let shown = items.by_ref().take(limit).collect();
    written(&Page { items: [(key, shown)].into(), has_more: items.next().is_some() })
}

/// Chrome takes an absent property where it refuses a null one.
fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

/// In order, without repeats.
pub fn distinct<T: Eq + Hash + Clone>(items: &[T]) -> Vec<T> {
    let mut seen = HashSet::new();
    items.iter().filter(|item| seen.insert(*item)).cloned().collect()
}

fn not_found(what: &str, id: impl ToString) -> Error {
    let id = sctl_api::text::label(&id.to_string(), 200);
    Code::NotFound.error(format!("there is no {what} {id}, so nothing was changed; list them to find another"))
}

/// For a look-up, where Chrome's only reason to refuse is that there is no such thing.
fn refusal_as(missing: Error) -> impl FnOnce(Error) -> Error {
    |error| if error.code == Code::InvalidRequest { missing } else { error }
}
