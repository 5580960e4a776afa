//! Going to a page, and waiting for one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ActionResult, spec};
use crate::{Effect, Error, Need, Operation, Result, Scope, Spec, ToolSet};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NavigateAction {
    #[default]
    Goto,
    Back,
    Forward,
    Reload,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LoadState {
    #[default]
    Load,
    DomContentLoaded,
    NetworkIdle,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageNavigate {
    pub action: NavigateAction,
    pub url: Option<String>,
    #[serde(default)]
    pub wait: LoadState,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Navigated {
    #[serde(flatten)]
    pub action: ActionResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
}

impl Operation for PageNavigate {
    const SPEC: Spec = Spec {
        scope: Scope::SLOW_PAGE,
        ..spec("page_navigate", Effect::MayDestroy, ToolSet::Compact, "Go to a url, back, forward, or reload.")
    };
    type Output = Navigated;

    fn needs(&self) -> Vec<Need> {
        match (&self.url, self.action) {
            (Some(url), _) => vec![Need::Leave, Need::Open(url.clone())],
            (None, NavigateAction::Reload) => vec![Need::Read],
            (None, _) => vec![Need::Leave],
        }
    }

    fn intent(&self) -> String {
        match self.action {
            NavigateAction::Goto => "Open a page",
            NavigateAction::Back => "Go back",
            NavigateAction::Forward => "Go forward",
            NavigateAction::Reload => "Reload the page",
        }
        .into()
    }

    fn validate(&self) -> Result<()> {
        match (self.action == NavigateAction::Goto, self.url.is_some()) {
            (true, false) => Err(Error::invalid("goto needs url")),
            (false, true) => Err(Error::invalid("only goto takes url")),
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageWait {
    pub text: Option<String>,
    pub gone: Option<String>,
    pub selector: Option<String>,
    pub selector_gone: Option<String>,
    pub url: Option<String>,
    pub load: Option<LoadState>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase", tag = "kind", content = "value")]
pub enum Condition<'a> {
    Text(&'a str),
    Gone(&'a str),
    Selector(&'a str),
    SelectorGone(&'a str),
    Url(&'a str),
    Load(LoadState),
}

impl PageWait {
    pub fn condition(&self) -> Result<Condition<'_>> {
        fn given(value: &Option<String>) -> Option<&str> {
            value.as_deref().filter(|value| !value.trim().is_empty())
        }
        let conditions = [
            given(&self.text).map(Condition::Text),
            given(&self.gone).map(Condition::Gone),
            given(&self.selector).map(Condition::Selector),
            given(&self.selector_gone).map(Condition::SelectorGone),
            given(&self.url).map(Condition::Url),
            self.load.map(Condition::Load),
        ];
        let mut conditions = conditions.into_iter().flatten();
        match (conditions.next(), conditions.next()) {
            (Some(condition), None) => Ok(condition),
            _ => Err(Error::invalid("give exactly one of text, gone, selector, selectorGone, url and load, not blank")),
        }
    }
}

impl Operation for PageWait {
    const SPEC: Spec = spec(
        "page_wait",
        Effect::Reads,
        ToolSet::Compact,
        "Wait for one of: text shown or gone, selector shown or gone, part of the url, a load state.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Wait for the page".into()
    }

    fn validate(&self) -> Result<()> {
        self.condition().map(drop)
    }
}
