use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Millis, TabId};

/// One call, or one event such as a pairing. It holds no page content, typed text, secret or URL query.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AuditRow {
    /// Rises with time.
    pub id: i64,
    pub at: Millis,
    /// The client's label; `you` for the person and `sctl` for the daemon.
    pub client: String,
    pub browser: Option<String>,
    pub tab_id: Option<TabId>,
    pub site: Option<String>,
    pub operation: String,
    pub summary: String,
    /// What let the call run or stopped it, such as "allowed by you" or "blocked by a rule".
    pub decision: Option<String>,
    /// `ok`, an error code, `cancelled`, or `started` for an approved call that has not ended.
    pub outcome: String,
    pub duration_ms: f64,
    pub result_bytes: u32,
    /// For the app: what to undo to bring back the tabs or bookmarks that the call removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub undo: Option<i64>,
}

/// Rows come newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(optional_fields)]
pub struct AuditQuery {
    pub client: Option<String>,
    pub site: Option<String>,
    /// An outcome, or `failed` for all but `ok` and `started`
    pub outcome: Option<String>,
    /// Every word must begin a word of the row
    pub search: Option<String>,
    pub since: Option<Millis>,
    /// Only rows with a lower ID, for paging
    pub before: Option<i64>,
    /// Only rows with a higher ID, for following
    pub after: Option<i64>,
    /// Default 100
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<u32>,
}

/// The values that the log can be filtered by.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct AuditFacets {
    pub clients: Vec<String>,
    pub sites: Vec<String>,
    pub outcomes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Jsonl,
    Csv,
}
