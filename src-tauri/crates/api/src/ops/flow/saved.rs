//! Saving an agent's recent steps. Only the person does that, in the app or on the command line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Warning;
use crate::{Millis, TabId, ops::command};

/// Something that an agent did to a page. It is kept in memory only.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RecentStep {
    /// Rises with time.
    pub id: u32,
    pub at: Millis,
    pub client: String,
    pub tab_id: TabId,
    pub site: String,
    /// It holds no typed text.
    pub summary: String,
    /// Why it cannot be saved.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavedFlow {
    pub name: String,
    pub saved_at: Millis,
    pub origin: Option<String>,
    /// Each in words.
    pub steps: Vec<String>,
    /// Names and defaults.
    pub vars: Vec<(String, String)>,
    pub warnings: Vec<Warning>,
    /// Why its file does not load.
    pub problem: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct FlowsRecent {}

#[derive(Debug, Serialize, Deserialize)]
pub struct RecentSteps {
    /// Oldest first.
    pub steps: Vec<RecentStep>,
}

#[derive(Debug, Deserialize, JsonSchema, TS)]
pub struct FlowsSave {
    pub name: String,
    /// The IDs of recent steps
    #[schemars(length(min = 1))]
    pub steps: Vec<u32>,
    /// Take the place of a flow with this name
    #[serde(default)]
    pub replace: bool,
}

command!(FlowsRecent => RecentSteps, "flows_recent", Reads, "List agents' recent steps");
command!(FlowsSave => SavedFlow, "flows_save", Adds, "Save steps as a flow");
