use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Buffer, Listing, Paging, spec};
use crate::{Effect, Need, Operation, Result, Spec};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    #[default]
    Info,
    Warning,
    Error,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Console,
    Exception,
    Browser,
}

display_as_serialized!(Level, Source);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DebugConsole {
    /// The lowest to include
    pub level: Option<Level>,
    pub source: Option<Source>,
    /// Substring, in any case
    #[schemars(extend("freeText" = true))]
    pub text: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConsoleRecord {
    pub seq: u64,
    pub time: String,
    pub source: Source,
    pub level: Level,
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Counted from 1, like `column`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<StackFrame>,
    /// The cross-origin iframe that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame_url: Option<String>,
    pub page_url: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    pub line: u32,
    pub column: u32,
}

impl Operation for DebugConsole {
    const SPEC: Spec = spec(
        "debug_console",
        Effect::Reads,
        "Read a tab's console messages, exceptions and browser errors, oldest first.",
    );
    type Output = Listing<ConsoleRecord>;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Read the console".into()
    }

    fn validate(&self) -> Result<()> {
        self.paging.cursor(Buffer::Console).map(drop)
    }
}
