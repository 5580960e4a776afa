use std::{fmt, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{DataKind, Millis};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// Asks once for each client and site, and before anything personal.
    #[default]
    Guarded,
    /// Asks only where a rule says so, and for what always needs the person.
    Open,
}

/// The person's limit on a site. It beats every grant, under both policies.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct Rule {
    /// A host, or `*.example.com` for that domain and all below it.
    pub site: String,
    pub kind: RuleKind,
    /// None for all clients.
    pub client: Option<String>,
}

// From the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RuleKind {
    Ask,
    ReadOnly,
    Blocked,
}

/// An answer that sticks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub client: String,
    pub privilege: Privilege,
    pub created_at: Millis,
    pub last_used_at: Millis,
    /// None for always.
    pub expires_at: Option<Millis>,
}

/// What a grant allows. A `site` of none is every site.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(tag = "class", rename_all = "lowercase")]
pub enum Privilege {
    Read {
        site: Option<String>,
    },
    /// Includes reading.
    Act {
        site: Option<String>,
    },
    Personal {
        data: DataKind,
    },
    Credentials {
        site: Option<String>,
    },
    /// The files directly in `folder`. With no site, they are opened as `file://` pages.
    Files {
        folder: PathBuf,
        site: Option<String>,
    },
    /// `action` completes "The client may …".
    Destructive {
        action: String,
    },
}

display_as_serialized!(Policy, RuleKind);

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}, for {}", self.site, self.kind, self.client.as_deref().unwrap_or("all clients"))
    }
}

/// Completes "The client may …".
impl fmt::Display for Privilege {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let every = |site: &Option<String>| site.clone().unwrap_or_else(|| "every site".into());
        match self {
            Self::Read { site } => write!(f, "read {}", every(site)),
            Self::Act { site } => write!(f, "read and act on {}", every(site)),
            Self::Personal { data } => f.write_str(match data {
                DataKind::Tabs => "close your tabs",
                DataKind::Clipboard => "paste from your clipboard",
                DataKind::History => "read your browsing history",
                DataKind::Bookmarks => "read and change your bookmarks",
                DataKind::ReadingList => "read and change your reading list",
                DataKind::Downloads => "see and manage your downloads",
                DataKind::RecentlyClosed => "see and restore the tabs that you closed",
                DataKind::Extensions => "see and turn on your extensions",
            }),
            Self::Credentials { site } => write!(f, "reach your sign-ins on {}", every(site)),
            Self::Files { folder, site: Some(site) } => write!(f, "send files in {} to {site}", folder.display()),
            Self::Files { folder, site: None } => write!(f, "open files in {}", folder.display()),
            Self::Destructive { action } => f.write_str(action),
        }
    }
}
