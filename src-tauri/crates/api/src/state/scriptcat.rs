use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Millis;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ScriptCatInfo {
    /// Older ScriptCats have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub name: String,
    pub online: bool,
    /// The browser that it runs in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension_version: Option<String>,
    /// RFC 3339, while online.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connected_at: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ScriptCatView {
    pub info: ScriptCatInfo,
    pub paired_at: Millis,
    /// The requests that await the person there, oldest first, each as a sentence.
    pub waiting: Vec<String>,
}
