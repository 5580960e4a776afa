//! Tools that say something about a page, and change nothing.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Effect, Error, Need, Operation, Result, Scope, Spec, ToolSet};

const fn spec(name: &'static str, description: &'static str) -> Spec {
    Spec { name, description, scope: Scope::PAGE, effect: Effect::Reads, set: Some(ToolSet::Flows), untrusted: true }
}

fn require(given: bool, kind: impl std::fmt::Display, what: &str) -> Result<()> {
    given.then_some(()).ok_or_else(|| Error::invalid(format!("the kind {kind} needs {what}")))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum VerifyKind {
    UidExists,
    Role,
    Name,
    Value,
    TextContains,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Verify {
    pub kind: VerifyKind,
    /// A snapshot ref
    pub uid: Option<String>,
    #[schemars(extend("freeText" = true))]
    pub expected: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Verified {
    pub pass: bool,
    pub evidence: String,
}

impl Operation for Verify {
    const SPEC: Spec = spec("verify", "Assert something of the page now. A failed assertion is a normal result.");
    type Output = Verified;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Check the page".into()
    }

    fn validate(&self) -> Result<()> {
        require(self.uid.is_some() || self.kind == VerifyKind::TextContains, self.kind, "uid")?;
        require(self.expected.is_some() || self.kind == VerifyKind::UidExists, self.kind, "expected")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum WatchKind {
    Text,
    Uid,
    Role,
    Event,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct WatchUntil {
    pub kind: WatchKind,
    pub value: String,
    /// Milliseconds
    #[schemars(range(min = 0, max = 3_600_000))]
    pub timeout: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Watched {
    pub matched: bool,
    pub reason: String,
}

impl Watched {
    pub fn new(matched: bool) -> Self {
        Self { matched, reason: if matched { "condition met" } else { "timeout" }.into() }
    }
}

impl Operation for WatchUntil {
    const SPEC: Spec = spec(
        "watch_until",
        "Wait until a node has this text (case-sensitive), ref or role, or a buffered event has this type or text.",
    );
    type Output = Watched;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Watch the page".into()
    }

    fn validate(&self) -> Result<()> {
        match self.value.is_empty() {
            true => Err(Error::invalid("value is empty; give what to watch for")),
            false => Ok(()),
        }
    }

    fn extra_time(&self) -> Duration {
        Duration::from_millis(self.timeout.into())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ExplainKind {
    Uid,
    Region,
    Diff,
}

display_as_serialized!(VerifyKind, ExplainKind);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Explain {
    pub kind: ExplainKind,
    pub uid: Option<String>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    #[schemars(range(min = 0))]
    pub width: Option<f64>,
    #[schemars(range(min = 0))]
    pub height: Option<f64>,
    /// JSON: {added:[],removed:[],changed:[]}
    #[schemars(with = "Option<String>", extend("unchecked" = true))]
    pub diff: Option<Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Explained {
    pub summary: String,
    pub annotation: Value,
}

impl Explain {
    /// Its left, top, width and height.
    pub fn region(&self) -> Option<[f64; 4]> {
        Some([self.x?, self.y?, self.width?, self.height?])
    }

    /// How many were added, removed and changed.
    pub fn counts(&self) -> Option<[usize; 3]> {
        let count = |list: &str| Some(self.diff.as_ref()?.get(list)?.as_array()?.len());
        Some([count("added")?, count("removed")?, count("changed")?])
    }
}

impl Operation for Explain {
    const SPEC: Spec = spec("explain", "Describe a ref, a region of the viewport or a diff in one line.");
    type Output = Explained;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Describe a part of the page".into()
    }

    fn validate(&self) -> Result<()> {
        match self.kind {
            ExplainKind::Uid => require(self.uid.is_some(), self.kind, "uid"),
            ExplainKind::Region => require(self.region().is_some(), self.kind, "x, y, width and height"),
            ExplainKind::Diff => {
                require(self.counts().is_some(), self.kind, "diff, with the lists added, removed and changed")
            }
        }
    }
}
