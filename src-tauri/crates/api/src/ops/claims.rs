//! Which agent works in which tab.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command;
use crate::{Effect, Entry, Error, Need, Operation, Result, Scope, Spec, TabId, ToolSet};

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<TabsRelease>(), Entry::of::<ClaimsList>(), Entry::of::<ClaimsReset>()]
}

/// A tab's claim, as lists show it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Holder {
    pub label: String,
    pub owner: String,
    pub idle_minutes: u32,
    /// It is the caller's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mine: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClaimedTab {
    /// By name.
    pub browser: String,
    pub tab_id: TabId,
    #[serde(flatten)]
    pub holder: Holder,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ClaimsList {}

#[derive(Debug, Serialize, Deserialize)]
pub struct ClaimListing {
    pub claims: Vec<ClaimedTab>,
}

/// Starts afresh when the stored claims cannot be read. While they can, it does nothing.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ClaimsReset {}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reset {
    pub discarded: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TabsRelease {
    #[schemars(range(min = 1, max = 2_147_483_647))]
    pub tab_id: Option<TabId>,
    /// All that you hold
    #[serde(default)]
    pub mine: bool,
    pub browser: Option<String>,
    pub agent_id: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Released {
    pub released: Vec<TabId>,
}

impl Operation for TabsRelease {
    const SPEC: Spec = Spec {
        name: "tabs_release",
        description: "Let other agents use a tab that you have worked in. It stays open.",
        scope: Scope::Daemon,
        effect: Effect::Adds,
        set: Some(ToolSet::All),
        untrusted: false,
    };
    type Output = Released;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Local]
    }

    fn intent(&self) -> String {
        if self.mine { "Release all its tabs" } else { "Release a tab" }.into()
    }

    fn validate(&self) -> Result<()> {
        match self.mine == self.tab_id.is_some() {
            true => Err(Error::invalid("give either tabId or mine")),
            false => Ok(()),
        }
    }
}

command!(ClaimsList => ClaimListing, "claims", Reads, "List claims");
command!(ClaimsReset => Reset, "claims_reset", MayDestroy, "Discard unreadable claims");
