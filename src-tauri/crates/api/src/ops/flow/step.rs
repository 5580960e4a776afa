//! One step of a flow.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Navigate,
    Click,
    Fill,
    Type,
    Select,
    Press,
    Hover,
    Scroll,
    #[default]
    Check,
    Secret,
}

display_as_serialized!(Action);

impl Action {
    /// Whether it works on a control, which `name` or `uid` names.
    pub fn has_target(self) -> bool {
        !matches!(self, Self::Navigate | Self::Press | Self::Check)
    }

    /// Whether the steps after it may well find another page, so that they cannot be bound ahead.
    pub fn ends_prefix(self) -> bool {
        matches!(self, Self::Navigate | Self::Click | Self::Select | Self::Press)
    }
}

// The fields have no doc comments, which would count against the compact tool list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "pixels")]
    pub dx: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "pixels")]
    pub dy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect_text: Option<String>,
}

/// Writes 300, not 300.0.
fn pixels<S: Serializer>(pixels: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match pixels.unwrap_or_default() {
        whole if whole == (whole as i64) as f64 => serializer.serialize_i64(whole as i64),
        other => serializer.serialize_f64(other),
    }
}

impl Step {
    pub fn has_expectation(&self) -> bool {
        self.expect_url.is_some() || self.expect_text.is_some()
    }

    /// What the step does, for people. It holds no typed text, key or URL.
    pub fn intent(&self) -> String {
        let verb = match self.action {
            Action::Navigate => return "Open a page".into(),
            Action::Press => return "Press a key".into(),
            Action::Check => return "Check the page".into(),
            Action::Click => "Click",
            Action::Fill => "Fill",
            Action::Type => "Type in",
            Action::Select => "Choose in",
            Action::Hover => "Hover over",
            Action::Scroll => "Scroll",
            Action::Secret => "Fill a stored login into",
        };
        let near = self.near.as_ref().map(|near| format!(" near {}", quoted(near))).unwrap_or_default();
        format!("{verb} {}{near}", self.name.as_deref().map_or("an element".into(), quoted))
    }

    /// What the step does and expects, for whoever has the flow's file.
    pub fn in_full(&self) -> String {
        let given = match self.action {
            Action::Navigate => &self.url,
            Action::Fill | Action::Type => &self.text,
            Action::Select => &self.value,
            Action::Press => &self.key,
            Action::Secret => &self.login,
            Action::Click | Action::Hover | Action::Scroll | Action::Check => &None,
        };
        let parts = [(": ", given), (", expect the URL ", &self.expect_url), (", expect ", &self.expect_text)];
        let parts = parts.into_iter().filter_map(|(before, text)| Some(format!("{before}{}", quoted(text.as_ref()?))));
        parts.fold(self.intent(), |all, part| all + &part)
    }
}

fn quoted(text: &str) -> String {
    format!("“{}”", crate::text::label(text, 80))
}
