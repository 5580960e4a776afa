//! Rules, Pause and the audit log, as the command line reaches them: it can tighten and look.
//!
//! `resume` and `rules_remove` work only where nobody has ever relied on being asked, which is while every pairing
//! was made under the open policy and the app has never run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command;
use crate::{
    Entry,
    state::{AuditQuery, AuditRow, Grant, Rule, RuleKind},
};

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<RulesList>(),
        Entry::of::<RulesAdd>(),
        Entry::of::<RulesRemove>(),
        Entry::of::<Pause>(),
        Entry::of::<Resume>(),
        Entry::of::<AuditQuery>(),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RulesList {}

#[derive(Debug, Serialize, Deserialize)]
pub struct Permissions {
    pub rules: Vec<Rule>,
    pub grants: Vec<Grant>,
}

/// Rules add up, and the strictest one wins, so adding one never loosens anything.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RulesAdd {
    /// A host or URL, or `*.example.com` for a whole domain
    pub site: String,
    pub kind: RuleKind,
    /// Default: all clients
    pub client: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RulesRemove {
    pub site: String,
    pub client: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RemovedRules {
    pub removed: Vec<Rule>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Pause {}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Resume {}

#[derive(Debug, Serialize, Deserialize)]
pub struct Paused {
    pub paused: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AuditListing {
    pub rows: Vec<AuditRow>,
}

command!(RulesList => Permissions, "rules_list", Reads, "List rules and grants");
command!(RulesAdd => Rule, "rules_add", Adds, "Add a rule");
command!(RulesRemove => RemovedRules, "rules_remove", MayDestroy, "Remove a site's rules");
command!(Pause => Paused, "pause", Adds, "Pause agents");
command!(Resume => Paused, "resume", Adds, "Resume agents");
command!(AuditQuery => AuditListing, "audit", Reads, "Read the audit log");
