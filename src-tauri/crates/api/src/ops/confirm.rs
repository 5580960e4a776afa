//! A client's own question to the person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, Entry, Error, Need, Operation, Result, Scope, Spec, ToolSet};

const LONGEST_MESSAGE: usize = 2000;

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<ConfirmAction>()]
}

/// The daemon gets it only from a client that cannot ask its user.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConfirmAction {
    pub message: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Confirmed {
    pub ok: bool,
    pub confirmed: bool,
}

impl Confirmed {
    pub const YES: Self = Self { ok: true, confirmed: true };
}

impl Operation for ConfirmAction {
    const SPEC: Spec = Spec {
        name: "confirm_action",
        description: "Ask the person to confirm something before you do it. It grants no permission.",
        scope: Scope::Daemon,
        effect: Effect::Reads,
        set: Some(ToolSet::Flows),
        untrusted: false,
    };
    type Output = Confirmed;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Always]
    }

    fn intent(&self) -> String {
        "Go ahead with its plan".into()
    }

    fn validate(&self) -> Result<()> {
        match self.message.trim().chars().count() {
            1..=LONGEST_MESSAGE => Ok(()),
            _ => Err(Error::invalid(format!("message says what to confirm, in 1 to {LONGEST_MESSAGE} characters"))),
        }
    }
}
