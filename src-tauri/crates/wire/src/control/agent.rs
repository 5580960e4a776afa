//! Which agent a client process works for, so that one agent's shell and its MCP server hold tabs together.

use sctl_api::{Interface, text};
use serde::{Deserialize, Serialize};

use crate::process;

/// In order of precedence.
const ID_VARIABLES: [&str; 4] = ["SCTL_AGENT_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Agent {
    pub id: Option<String>,
    pub label: Option<String>,
    /// The process with whose exit its claims end.
    pub process: Option<u32>,
}

impl Agent {
    pub fn of_this_process(interface: Interface) -> Self {
        let named = ID_VARIABLES.into_iter().find_map(variable);
        // A named agent's command is started by a shell that exits with it, which says nothing about the agent.
        let starter = if named.is_none() { process::starter() } else { None };
        Self {
            id: named.or(starter.map(|starter| format!("pid:{starter}"))),
            label: variable("SCTL_AGENT_LABEL"),
            process: if interface == Interface::Mcp { Some(std::process::id()) } else { starter },
        }
    }
}

/// Cut only so that it fits the handshake. What is cut is still too long for the daemon, which says so.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().into_owned();
    (!value.trim().is_empty()).then(|| text::label(&value, 300))
}
