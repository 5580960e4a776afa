//! Signing in without seeing a secret: with a stored login, or by handing the tab to the person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{page::Target, vault::Field};
use crate::{Effect, Entry, Error, Need, Operation, Result, Scope, Spec, TabId, ToolSet};

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<Vault>(), Entry::of::<PageHandoff>()]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Vault {
    List {},
    Fill {
        /// A label from list
        login: String,
        field: Field,
        #[serde(flatten)]
        target: Target,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum VaultResult {
    Listed { tab_id: TabId, origin: String, logins: Vec<OfferedLogin> },
    Filled { tab_id: TabId, login: String, filled: Field },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OfferedLogin {
    pub label: String,
    pub origins: Vec<String>,
    pub fields: Vec<Field>,
}

impl Operation for Vault {
    const SPEC: Spec = Spec {
        name: "vault",
        description: "Sign in with a login that the person has stored; you never see its password. Use a tab that you \
                      opened. fill types one field and never submits.",
        // Long enough for the keychain to be unlocked.
        scope: Scope::Tab { timeout_ms: 60_000, activates: false },
        effect: Effect::MayDestroy,
        set: Some(ToolSet::All),
        untrusted: false,
    };
    type Output = VaultResult;

    fn needs(&self) -> Vec<Need> {
        match self {
            Self::List {} => vec![Need::Read],
            Self::Fill { login, field, .. } => vec![Need::Act, Need::Login(login.clone(), *field)],
        }
    }

    fn intent(&self) -> String {
        match self {
            Self::List {} => "List the stored logins for a site".into(),
            Self::Fill { login, field, .. } => format!("Fill in the {field} of the login “{login}”"),
        }
    }

    fn validate(&self) -> Result<()> {
        match self {
            Self::List {} => Ok(()),
            Self::Fill { target, .. } => target.required().map(drop),
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageHandoff {
    /// What the person is to do
    pub message: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HandedBack {
    pub tab_id: TabId,
    pub done: bool,
}

impl Operation for PageHandoff {
    const SPEC: Spec = Spec {
        name: "page_handoff",
        description: "Hand the tab to the person for a CAPTCHA, a passkey or the like, and wait until they are done. \
                      After a timeout, call it again to go on waiting.",
        // Longer than the person is given.
        scope: Scope::Tab { timeout_ms: 360_000, activates: false },
        effect: Effect::Adds,
        set: Some(ToolSet::All),
        untrusted: false,
    };
    type Output = HandedBack;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Leave]
    }

    fn intent(&self) -> String {
        "Hand a tab to you".into()
    }

    fn validate(&self) -> Result<()> {
        match self.message.trim().chars().count() {
            1..=500 => Ok(()),
            _ => Err(Error::invalid("message says what the person is to do, in 1 to 500 characters")),
        }
    }
}
