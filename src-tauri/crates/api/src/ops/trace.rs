//! What a client has done and what its pages did meanwhile.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{command, daemon_tool};
use crate::{Entry, Millis};

/// How many calls, events or actions are given.
pub const KEPT: usize = 100;

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<ListCalls>(),
        Entry::of::<RecentEvents>(),
        Entry::of::<EventsDigest>(),
        Entry::of::<RecentActions>(),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListCalls {}

#[derive(Debug, Serialize, Deserialize)]
pub struct CallListing {
    pub calls: Vec<PastCall>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PastCall {
    pub tool: String,
    pub timestamp: Millis,
    pub duration_ms: f64,
    pub result_bytes: u32,
}

daemon_tool!(ListCalls => CallListing, "list_calls", Reads, Flows, Local, "List recent calls",
    "Your last 100 calls, with their times and result sizes.");

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RecentEvents {}

#[derive(Debug, Serialize, Deserialize)]
pub struct EventListing {
    /// Oldest first.
    pub events: Vec<PageEvent>,
}

/// Tells a subscription that the events have changed, and nothing of what they are.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct EventsDigest {}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    /// Absent when there are none.
    pub digest: Option<u64>,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub struct PageEvent {
    #[serde(flatten)]
    pub what: Happening,
    pub timestamp: Millis,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Happening {
    Console { level: LogLevel, text: String },
    Network { url: String, status: u16, failed: bool },
    Dom { kind: Mutation, target: String },
    Navigation { url: String },
    Resize { width: i32, height: i32, viewport_width: i32, viewport_height: i32 },
}

#[derive(Debug, Clone, Copy, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Log,
    Info,
    Warn,
    Error,
    Debug,
}

#[derive(Debug, Clone, Copy, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mutation {
    Added,
    Removed,
    Changed,
}

impl Happening {
    /// Whether `value` is its type, or a part of its text, URL or target.
    pub fn matches(&self, value: &str) -> bool {
        let (kind, text) = match self {
            Self::Console { text, .. } => ("console", text.as_str()),
            Self::Network { url, .. } => ("network", url.as_str()),
            Self::Dom { target, .. } => ("dom", target.as_str()),
            Self::Navigation { url } => ("navigation", url.as_str()),
            Self::Resize { .. } => ("resize", ""),
        };
        kind == value || text.contains(value)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RecentActions {}

#[derive(Debug, Serialize, Deserialize)]
pub struct ActionListing {
    /// Oldest first.
    pub actions: Vec<PastAction>,
}

/// It never holds typed text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PastAction {
    pub action: String,
    /// The target's ref; the key for `press`, and the URL for `navigate`.
    pub uid: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#box: Option<Rectangle>,
    pub timestamp: Millis,
}

/// In CSS pixels of the viewport.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

command!(RecentEvents => EventListing, "recent_events", Reads, "Read the pages' recent events");
command!(EventsDigest => Digest, "events_digest", Reads, "Look for new events");
command!(RecentActions => ActionListing, "recent_actions", Reads, "Read recent actions");
