use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{EndpointView, Grant, MarkedTab, Policy, Prompt, Rule, ScriptCatView};
use crate::{Millis, TabId};

/// All that the tray and the windows show, bar the audit log.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub version: String,
    pub listen_address: String,
    pub data_dir: PathBuf,
    /// The folder to load the extension from.
    pub extension_dir: PathBuf,
    pub key_storage: KeyStorage,
    pub policy: Policy,
    pub paused: bool,
    /// Whether an agent has made a call in the last few seconds.
    pub working: bool,
    pub retention_days: u32,
    /// Flows are paced, and actions shown, in paired browsers too.
    pub watch_mode: bool,
    pub browsers: Vec<BrowserView>,
    pub scriptcats: Vec<ScriptCatView>,
    /// The MCP clients that are connected now.
    pub clients: Vec<ClientView>,
    /// In arrival order. The first is on screen.
    pub prompts: Vec<Prompt>,
    pub pairing: Option<Pairing>,
    pub marked_tabs: Vec<MarkedTab>,
    pub rules: Vec<Rule>,
    pub grants: Vec<Grant>,
}

/// Where the keys of pairings are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum KeyStorage {
    Keychain,
    /// Owner-only files in the data directory, where there is no keychain.
    Files,
}

display_as_serialized!(KeyStorage);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct BrowserInfo {
    pub id: String,
    pub name: String,
    pub online: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension_version: Option<String>,
    /// RFC 3339, while online.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connected_at: Option<String>,
    /// Launched for one client, and not paired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct BrowserView {
    pub info: BrowserInfo,
    /// The policy that holds for this browser.
    pub policy: Policy,
    /// The tabs that sctl is attached to.
    pub tabs: Vec<WorkedTab>,
    /// Attached or not.
    pub held: Vec<HeldTab>,
    pub endpoint: Option<EndpointView>,
}

/// A tab that an agent has claimed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HeldTab {
    pub tab_id: TabId,
    pub label: String,
    pub owner: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkedTab {
    pub tab_id: TabId,
    /// The client that last used it.
    pub client: String,
    pub title: String,
    pub site: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct ClientView {
    pub label: String,
    pub since: Millis,
}

/// An open pairing window.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    /// `XXXX-XXXX`.
    pub code: String,
    pub expires_at: Millis,
    pub offers: Vec<Offer>,
}

/// A browser that read the code from the extension's folder, and waits for a click on Pair.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub id: String,
    pub name: String,
    pub product: Option<String>,
    pub product_version: Option<String>,
}
