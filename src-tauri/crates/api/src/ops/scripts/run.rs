//! What only newer ScriptCats can do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fields, Uuid, tool};
use crate::{Effect, Need, Operation, Spec};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScriptsRun {
    pub uuid: Uuid,
    /// Default true
    pub wait: Option<bool>,
    /// Default 60000
    #[schemars(range(min = 1, max = 240_000))]
    pub timeout_ms: Option<u32>,
}

impl Operation for ScriptsRun {
    const SPEC: Spec = tool(
        "scripts_run",
        Effect::MayDestroy,
        "Run a background or scheduled userscript once, and get its status and log.",
    );
    type Output = Fields;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        format!("Run userscript {}", self.uuid)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ScriptsLogs {
    pub uuid: Uuid,
    /// Epoch ms, default an hour ago
    pub since: Option<u64>,
    /// At least
    pub severity: Option<Severity>,
    pub text: Option<String>,
    /// Default 100
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<u16>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Debug,
    Info,
    Warn,
    Error,
}

impl Operation for ScriptsLogs {
    const SPEC: Spec = tool("scripts_logs", Effect::Reads, "A userscript's newest log entries, oldest first.");
    type Output = Fields;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        format!("Read the log of userscript {}", self.uuid)
    }
}
