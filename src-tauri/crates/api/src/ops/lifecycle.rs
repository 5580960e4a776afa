//! How the daemon is, and stopping or upgrading it when it is not busy.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command;
use crate::{
    Entry,
    state::{BrowserInfo, KeyStorage, Policy, ScriptCatInfo},
};

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<Status>(), Entry::of::<Stop>()]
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
    pub liveness: Option<Liveness>,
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

/// The part of `status` that tells whether the daemon can be stopped, and whether it should be.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Liveness {
    pub requests_in_flight: usize,
    pub cdp_pending: usize,
    pub recording_active: bool,
    pub sensitive_phase_blocked: bool,
    pub tainted_tabs: usize,
    pub cooperative_upgrade: u8,
    pub vault_entry: u8,
    pub vault_fill: u8,
    pub pid: u32,
    /// The build that is running.
    pub code: String,
    /// Its file has been replaced by another build since.
    pub stale: bool,
    /// What would refuse a stop, in words.
    pub busy_with: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Stop {
    /// Start again as the build that is installed now. If that is the running one, nothing happens
    #[serde(default)]
    pub upgrade: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stopping {
    pub stopping: bool,
}

command!(Stop => Stopping, "stop", MayDestroy, "Stop or upgrade sctl");
command!(Status => DaemonStatus, "status", Reads, "Show status");
