//! The debug tools, and raw CDP.

mod cdp;
mod console;
mod listing;
mod network;

pub use cdp::{CdpSend, is_cdp_method};
pub use console::{ConsoleRecord, DebugConsole, Level, Source, StackFrame};
pub use listing::{Buffer, Cursor, Listing, Paging};
pub use network::{
    Body, DebugNetwork, DebugRequest, Headers, RequestDetails, RequestRecord, RequestState, ResourceType, Timing,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, Entry, Need, Operation, Request, Scope, Spec, TabId, ToolSet};

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<DebugStart>(),
        Entry::of::<DebugStop>(),
        Entry::of::<DebugStatus>(),
        Entry::of::<DebugConsole>(),
        Entry::of::<DebugNetwork>(),
        Entry::of::<DebugRequest>(),
        Entry::of::<DebugClear>(),
        Entry::of::<CdpSend>(),
    ]
}

const fn spec(name: &'static str, effect: Effect, description: &'static str) -> Spec {
    let scope = Scope::Tab { timeout_ms: 10_000, activates: false };
    Spec { name, description, scope, effect, set: Some(ToolSet::Debug), untrusted: true }
}

/// Whether the call is about every attached tab of the browser, and so has no default tab.
pub fn covers_browser(request: &Request) -> bool {
    request.get::<DebugStop>().is_some_and(|stop| stop.all)
        || (request.get::<DebugStatus>().is_some() && request.common.tab_id.is_none())
}

/// What every result says about its tab.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Base {
    pub tab_id: TabId,
    /// Absent only where `debug_stop` found the tab not attached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attached_at: Option<String>,
    pub recording: bool,
    /// Records that made way for newer ones: in the buffer that was read, or else in both.
    pub dropped: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TabStatus {
    #[serde(flatten)]
    pub base: Base,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remaining_ms: Option<u64>,
    pub console: Counts,
    pub network: Counts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub records: usize,
    pub dropped: u64,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DebugStart {}

impl Operation for DebugStart {
    const SPEC: Spec = spec(
        "debug_start",
        Effect::Adds,
        "Keep a tab attached, and so recording its console and requests, until debug_stop or 60 idle minutes.",
    );
    type Output = TabStatus;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Record the console and requests".into()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DebugStop {
    /// Every tab; excludes tabId
    #[serde(default)]
    pub all: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    /// The tabs that were recording.
    pub tab_ids: Vec<TabId>,
    #[serde(flatten)]
    pub tab: Option<Base>,
}

impl Operation for DebugStop {
    const SPEC: Spec = spec("debug_stop", Effect::Adds, "End debug_start. Records stay until the tab is detached.");
    type Output = Stopped;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        if self.all { "Stop recording in all tabs".into() } else { "Stop recording".into() }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DebugStatus {}

#[derive(Debug, Serialize, Deserialize)]
pub struct Statuses {
    pub tabs: Vec<TabStatus>,
}

impl Operation for DebugStatus {
    const SPEC: Spec = spec("debug_status", Effect::Reads, "Count the records of every attached tab, or of tabId.");
    type Output = Statuses;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        "List the tabs that have debug records".into()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DebugClear {}

impl Operation for DebugClear {
    const SPEC: Spec = spec("debug_clear", Effect::MayDestroy, "Forget a tab's console and request records.");
    type Output = Base;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Clear the debug records".into()
    }
}
