use sctl_api::{Call, Millis, Reply, Result, TabId};
use serde::{Deserialize, Serialize};

/// Default tabs travel with every call, so those of agents long gone are dropped.
const MAX_CURRENT: usize = 256;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToDaemon {
    Call {
        id: u64,
        call: Call,
        current: Vec<CurrentTab>,
    },
    Cancel {
        id: u64,
    },
    /// A second launch of the app asks the first to show its window.
    ShowApp,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FromDaemon {
    /// The call has begun to wait for the person, or with an empty message, has its answer.
    Waiting {
        id: u64,
        message: String,
    },
    /// The connection's default tab in that browser has changed.
    Current(CurrentTab),
    Done {
        id: u64,
        result: Result<Reply>,
    },
}

/// The tab that an MCP connection last opened or used in one browser.
///
/// The client keeps it, so that a restart of the daemon does not move an agent to the person's active tab.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CurrentTab {
    pub browser: String,
    pub tab: TabId,
    /// Tells the run of the browser that the ID belongs to.
    pub started_at: Option<Millis>,
    /// The client opened or named it, rather than falling back to the person's active tab.
    pub chosen: bool,
    /// The `agentId` whose default it is.
    pub agent: Option<String>,
}

impl CurrentTab {
    /// Replaces the one of the same browser and agent.
    pub fn remember_in(self, current: &mut Vec<Self>) {
        current.retain(|known| (&known.browser, &known.agent) != (&self.browser, &self.agent));
        if current.len() == MAX_CURRENT {
            current.remove(0);
        }
        current.push(self);
    }
}
