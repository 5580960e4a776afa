//! The domain tools: tab management and the browser's data. Each is an enum, with a variant for each `action`.

mod bookmarks;
mod closed;
mod cookies;
mod downloads;
mod extensions;
mod history;
mod reading_list;
mod tabs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    bookmarks::*, closed::*, cookies::*, downloads::*, extensions::*, history::*, reading_list::*, tabs::*,
};
use super::require;
use crate::{Effect, Entry, Error, Need, Result, Scope, Spec, ToolSet, text};

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<TabsManage>(),
        Entry::of::<TabGroups>(),
        Entry::of::<ReadingList>(),
        Entry::of::<Bookmarks>(),
        Entry::of::<History>(),
        Entry::of::<BrowsingData>(),
        Entry::of::<RecentlyClosed>(),
        Entry::of::<Downloads>(),
        Entry::of::<Cookies>(),
        Entry::of::<Extensions>(),
    ]
}

const fn spec(name: &'static str, description: &'static str) -> Spec {
    Spec {
        name,
        description,
        scope: Scope::Browser,
        effect: Effect::MayDestroy,
        set: Some(ToolSet::Data),
        untrusted: false,
    }
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[schemars(description = "1-1000, default 100")]
pub struct Limit(#[schemars(range(min = 1, max = 1000))] u16);

impl Limit {
    pub fn of(limit: Option<Self>) -> usize {
        limit.map_or(100, |Self(limit)| limit.into())
    }
}

/// A tab, window, group or download. Chrome's are 32-bit signed numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Id(#[schemars(range(max = 2_147_483_647))] pub u32);

/// Milliseconds since the Unix epoch, within what a JavaScript date holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "ms since 1970")]
pub struct Time(#[schemars(range(min = 0, max = 8_640_000_000_000_000_i64))] pub i64);

fn destructive(action: &'static str, confirmed: bool, lines: impl IntoIterator<Item = impl ToString>) -> Need {
    Need::Destructive { action, confirmed, lines: lines.into_iter().map(|line| line.to_string()).collect() }
}

fn check_urls<'a>(urls: impl IntoIterator<Item = &'a String>) -> Result<()> {
    match urls.into_iter().find(|url| url::Url::parse(url).is_err()) {
        Some(url) => Err(Error::invalid(format!(
            "“{}” is not a URL; give a whole one, such as https://example.com/",
            text::label(url, 200)
        ))),
        None => Ok(()),
    }
}

/// "a tab", or "3 tabs".
pub fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("a {noun}") } else { format!("{count} {noun}s") }
}

/// For the person to read.
fn date(Time(millis): Time) -> String {
    jiff::Timestamp::from_millisecond(millis).map_or_else(|_| "the far future".into(), |time| format!("{time:.0}"))
}
