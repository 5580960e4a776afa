//! Managed browsers: those that sctl launches on a temporary profile for one client.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::daemon_tool;
use crate::{Entry, TabId};

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<BrowserOpen>(),
        Entry::of::<BrowserClose>(),
        Entry::of::<BrowserStatus>(),
        Entry::of::<BrowserReap>(),
    ]
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Desk {
    /// Whether the caller's managed browser is running.
    pub open: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mine: Option<Instance>,
    /// Those of other clients that are still there.
    pub others: Vec<Instance>,
    pub orphans: Vec<Instance>,
    pub closed: Vec<Instance>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Instance {
    pub id: String,
    pub owner_pid: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chrome_pid: Option<u32>,
    pub headed: bool,
    pub tabs: Vec<InstanceTab>,
    /// RFC 3339.
    pub started_at: String,
    pub status: InstanceStatus,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InstanceTab {
    pub tab_id: TabId,
    /// No more than the audit log holds, since it is written to the disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InstanceStatus {
    Running,
    ChromeDead,
    /// Its owner is gone.
    Orphaned,
    Closed,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowserOpen {
    pub headed: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowserClose {
    /// A paired browser, to detach from its tabs instead
    pub browser: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowserStatus {}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowserReap {}

daemon_tool!(BrowserOpen => Desk, "browser_open", Adds, Compact, Free, "Launch a managed browser",
    "Launch a blank browser with no sign-ins; it becomes your default.");
daemon_tool!(BrowserClose => Desk, "browser_close", MayDestroy, Desk, Local, "Close the managed browser",
    "Quit your managed browser and delete its profile.");
daemon_tool!(BrowserStatus => Desk, "browser_status", Reads, Desk, Local, "List managed browsers",
    "List managed browsers: yours, others', orphaned and closed.");
daemon_tool!(BrowserReap => Desk, "browser_reap", MayDestroy, Desk, Local, "End orphaned browsers",
    "Kill managed browsers whose owner is gone.");
