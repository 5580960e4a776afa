use serde::Serialize;
use ts_rs::TS;

use crate::{Millis, TabId};

/// A browser's CDP endpoint, without its URLs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EndpointView {
    /// The client that was last given the URLs. None for the person, in the app.
    pub opened_by: Option<String>,
    /// Unless a script is connected then.
    pub expires_at: Millis,
    pub script: Option<EndpointScript>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct EndpointScript {
    /// Such as `Playwright/1.66.1`, if it says. This is not verified.
    pub name: Option<String>,
    pub since: Millis,
    pub activity: EndpointActivity,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EndpointActivity {
    pub tabs: Vec<EndpointTab>,
    pub commands_per_second: u32,
    /// Newest first.
    pub latest_methods: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EndpointTab {
    pub tab_id: TabId,
    pub title: String,
    pub site: Option<String>,
}
