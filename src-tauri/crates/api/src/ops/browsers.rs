//! The daemon itself, and the browsers paired with it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command;
use crate::{
    Effect, Entry, Millis, Need, Operation, Scope, Spec, ToolSet,
    state::{BrowserInfo, KeyStorage, Policy, ScriptCatInfo},
};

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<BrowsersList>(),
        Entry::of::<BrowsersForget>(),
        Entry::of::<Status>(),
        Entry::of::<Connect>(),
        Entry::of::<ConnectAccept>(),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowsersList {}

#[derive(Debug, Serialize, Deserialize)]
pub struct BrowserListing {
    pub browsers: Vec<BrowserInfo>,
}

impl Operation for BrowsersList {
    const SPEC: Spec = Spec {
        name: "browsers_list",
        description: "List the paired and managed browsers, and whether each is online.",
        scope: Scope::Daemon,
        effect: Effect::Reads,
        set: Some(ToolSet::All),
        untrusted: false,
    };
    type Output = BrowserListing;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Local]
    }

    fn intent(&self) -> String {
        "List browsers".into()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowsersForget {
    /// Exact name or full ID
    pub browser: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Forgotten {
    /// As it was given.
    pub forgot: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Status {}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DaemonStatus {
    pub daemon_version: String,
    /// Whether ScriptCat is connected.
    pub ext_connected: bool,
    pub security_count: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub security: Vec<SecurityEvent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub browsers: Vec<BrowserInfo>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scriptcats: Vec<ScriptCatInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_storage: Option<KeyStorage>,
    /// Why the keys of some pairing cannot be read just now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_trouble: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    /// Whether the tray app hosts the daemon.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub app: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recoveries: Vec<Recovery>,
    #[serde(flatten)]
    pub liveness: Option<super::lifecycle::Liveness>,
}

/// What `sctl vault --recover` must be told about a sign-in tab that is waiting for it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recovery {
    pub browser: String,
    pub target_id: String,
    pub origin: String,
    pub agent_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SecurityEvent {
    /// RFC 3339.
    pub at: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Connect {}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PairingCode {
    /// `XXXX-XXXX`.
    pub code: String,
    pub expires_at: Millis,
}

/// Opens a pairing window, and pairs the first browser that loaded the extension from the data directory.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConnectAccept {}

command!(BrowsersForget => Forgotten, "browsers_forget", MayDestroy, "Forget a browser");
command!(Status => DaemonStatus, "status", Reads, "Show status");
command!(Connect => PairingCode, "connect", Adds, "Open a pairing window");
command!(ConnectAccept => BrowserInfo, "connect_accept", Adds, "Pair a browser without typing");
