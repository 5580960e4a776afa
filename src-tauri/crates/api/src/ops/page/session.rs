//! Dialogs, emulation, and letting go of a tab.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ActionResult, spec};
use crate::{Effect, Error, Need, Operation, Result, Scope, Spec, TabId, ToolSet};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DialogAction {
    Accept,
    Dismiss,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageDialog {
    pub action: DialogAction,
    #[schemars(extend("freeText" = true))]
    pub text: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DialogHandled {
    #[serde(flatten)]
    pub page: ActionResult,
    pub action: DialogAction,
    pub dialog_type: String,
}

impl Operation for PageDialog {
    const SPEC: Spec = spec(
        "page_dialog",
        Effect::MayDestroy,
        ToolSet::Compact,
        "Answer an alert, confirm, prompt (with text) or leave-page dialog.",
    );
    type Output = DialogHandled;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        match self.action {
            DialogAction::Accept => "Accept a dialog".into(),
            DialogAction::Dismiss => "Dismiss a dialog".into(),
        }
    }

    fn validate(&self) -> Result<()> {
        if self.action == DialogAction::Dismiss && self.text.as_ref().is_some_and(|text| !text.is_empty()) {
            return Err(Error::invalid("only accept takes text"));
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageEmulate {
    /// CSS pixels, up to 10000
    #[schemars(range(min = 1, max = 10_000))]
    pub width: Option<u32>,
    #[schemars(range(min = 1, max = 10_000))]
    pub height: Option<u32>,
    /// A phone's viewport rules and touch screen
    pub mobile: Option<bool>,
    pub color_scheme: Option<ColorScheme>,
    /// First undo earlier calls
    #[serde(default)]
    pub reset: bool,
}

impl PageEmulate {
    pub fn sets_device(&self) -> bool {
        self.width.is_some() || self.height.is_some() || self.mobile.is_some()
    }
}

impl Operation for PageEmulate {
    const SPEC: Spec = spec(
        "page_emulate",
        Effect::Adds,
        ToolSet::All,
        "Emulate a viewport size, a phone or a color scheme, until reset or detach.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Emulate a screen".into()
    }

    fn validate(&self) -> Result<()> {
        if self.sets_device() || self.color_scheme.is_some() || self.reset {
            Ok(())
        } else {
            Err(Error::invalid("give at least one of width, height, mobile, colorScheme and reset"))
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageDetach {
    /// Every tab of the browser; excludes tabId
    #[serde(default)]
    pub all: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Detached {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_id: Option<TabId>,
    /// The tabs that really were attached.
    pub tab_ids: Vec<TabId>,
}

impl Operation for PageDetach {
    const SPEC: Spec = Spec {
        scope: Scope::Tab { timeout_ms: 10_000, activates: false },
        untrusted: false,
        ..spec(
            "page_detach",
            Effect::Adds,
            ToolSet::All,
            "Let go of a tab, which removes the debugging bar, dismisses its dialog and expires its refs.",
        )
    };
    type Output = Detached;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        if self.all { "Let go of all tabs".into() } else { "Let go of the tab".into() }
    }
}
