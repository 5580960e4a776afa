//! Tabs that hold a secret, or may.

use serde::Serialize;
use ts_rs::TS;

use crate::{Millis, TabId};

/// What is on the disk before a secret reaches a tab. It holds no value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Marker {
    pub kind: MarkerKind,
    /// Its ID.
    pub browser: String,
    pub tab_id: TabId,
    /// Empty for a tab that a marked one has just opened.
    pub target_id: String,
    pub owner: String,
    pub origins: Vec<String>,
    pub selectors: Vec<String>,
    pub since: Millis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum MarkerKind {
    /// Limits what agents may do in this tab.
    Taint,
    /// Shuts agents out of every browser.
    Gate,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MarkedTab {
    pub marker: Marker,
    pub browser_name: String,
    pub online: bool,
    /// Only closing the tab and recovery help: a form's entry could not be verified, or a restart lost the values.
    pub needs_recovery: bool,
}

impl MarkedTab {
    /// No agent can work until the person has closed it.
    pub fn blocks_all(&self) -> bool {
        self.needs_recovery && self.marker.kind == MarkerKind::Gate
    }
}
