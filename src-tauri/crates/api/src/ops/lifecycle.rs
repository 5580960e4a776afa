//! Whether the daemon is busy, and stopping or upgrading it when it is not.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command;
use crate::Entry;

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<Stop>()]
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
