use crate::{Error, Millis, Result, TabId};

const MAX_OWNER: usize = 256;

/// The agent behind a call. Like a client's name, it proves nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Owner {
    pub id: String,
    /// For display only.
    pub label: String,
    /// The process with whose exit its claims end, if one is known.
    pub process: Option<u32>,
}

impl Owner {
    pub fn new(id: &str, label: String, process: Option<u32>) -> Result<Self> {
        if id.trim().is_empty() || id.chars().count() > MAX_OWNER {
            return Err(Error::invalid(format!(
                "an agent's ID (agentId, or SCTL_AGENT_ID) must not be blank, and has {MAX_OWNER} characters at most"
            )));
        }
        Ok(Self { id: id.into(), label, process })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    /// By ID.
    pub browser: String,
    pub tab: TabId,
    pub owner: Owner,
    pub renewed_at: Millis,
}
