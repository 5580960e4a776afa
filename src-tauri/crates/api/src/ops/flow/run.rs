//! Running steps. `run_flow` itself touches no page: it makes a call for each step, which the guard judges.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Action, Step};
use crate::{
    Effect, Error, Need, Operation, Result, Scope, Spec, TabId, ToolSet,
    ops::page::{ActionResult, Aim, Locator, PagePress},
};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RunFlow {
    #[schemars(with = "Option<Vec<Step>>", extend("unchecked" = true))]
    pub steps: Option<Value>,
    /// Or a saved flow's name
    pub flow: Option<String>,
    /// JSON object
    #[schemars(with = "Option<String>", extend("unchecked" = true))]
    pub vars: Option<Value>,
}

/// The page after the last step, with what the last action changed.
#[derive(Debug, Serialize, Deserialize)]
pub struct FlowRun {
    pub ok: bool,
    pub steps: usize,
    #[serde(flatten)]
    pub page: Option<ActionResult>,
    /// The flow ended on a site that the client may not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
    /// The managed browser had to be launched again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Warning {
    /// Counted from 1. It is 0 for the flow as a whole.
    pub step: usize,
    pub message: String,
}

impl Operation for RunFlow {
    const SPEC: Spec = Spec {
        name: "run_flow",
        description: "Do many steps in one call, with no snapshots: name controls by label (near: text beside a \
                      repeated one). Stops at a miss, tie or unmet expect.",
        scope: Scope::SLOW_PAGE,
        effect: Effect::MayDestroy,
        set: Some(ToolSet::Compact),
        untrusted: true,
    };
    type Output = FlowRun;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Local]
    }

    fn intent(&self) -> String {
        self.flow.as_ref().map_or("Run a flow".into(), |name| format!("Run the flow “{name}”"))
    }

    fn validate(&self) -> Result<()> {
        match self.steps.is_some() == self.flow.is_some() {
            true => Err(Error::invalid("give exactly one of steps and flow (the name of a saved flow)")),
            false => Ok(()),
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompileFlow {
    #[schemars(with = "Vec<Step>", extend("unchecked" = true))]
    pub steps: Value,
    /// Default true: click and navigate need an expectation, as in a file
    pub require_expect: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Compiled {
    Bound {
        ok: bool,
        bound: usize,
        steps: Vec<Step>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<Warning>,
    },
    Failed {
        ok: bool,
        error: String,
        index: usize,
    },
}

impl Operation for CompileFlow {
    const SPEC: Spec = Spec {
        name: "compile_flow",
        description: "Check run_flow steps without acting, binding them up to the first click, navigate, press or \
                      select. Once all bind, write {version:1,name,steps} without uids to a file for `sctl run`.",
        scope: Scope::PAGE,
        effect: Effect::Reads,
        set: Some(ToolSet::Flows),
        untrusted: true,
    };
    type Output = Compiled;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Check a flow against the page".into()
    }
}

/// In milliseconds. What is absent depends on whether somebody is watching.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Timings {
    pub pace: Option<u32>,
    pub typing: Option<u32>,
    pub expect: Option<u32>,
}

impl Timings {
    /// The pause after each step.
    pub fn pace(self, watched: bool) -> Duration {
        Duration::from_millis(self.pace.unwrap_or(if watched { 700 } else { 0 }).into())
    }

    /// The pause after each typed character.
    pub fn typing(self, watched: bool) -> Duration {
        Duration::from_millis(self.typing.unwrap_or(if watched { 28 } else { 0 }).into())
    }

    /// How long a label or an expectation is waited for.
    pub fn expect(self) -> Duration {
        Duration::from_millis(self.expect.unwrap_or(5000).into())
    }
}

const fn part(name: &'static str, effect: Effect, description: &'static str) -> Spec {
    Spec { name, description, scope: Scope::SLOW_PAGE, effect, set: None, untrusted: true }
}

/// Binds steps before the first of them runs.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FlowBind {
    #[schemars(extend("unchecked" = true))]
    pub steps: Vec<Step>,
    #[serde(default)]
    pub timings: Timings,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bindings {
    pub tab_id: TabId,
    pub page_origin: String,
    /// For each step, if it has a target.
    pub refs: Vec<Option<String>>,
    /// The index of the first step that does not bind, and why.
    pub failure: Option<(usize, Error)>,
}

impl Operation for FlowBind {
    const SPEC: Spec = part("flow_bind", Effect::Reads, "Find the controls of a flow's first steps");
    type Output = Bindings;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        Self::SPEC.description.into()
    }

    fn extra_time(&self) -> Duration {
        self.timings.expect()
    }
}

/// A step's action. Its expectation is a call of its own, since the person may have to be asked about the site that
/// the action leads to, and a call that has asked is run again.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FlowStep {
    #[schemars(extend("unchecked" = true))]
    pub step: Step,
    #[serde(default)]
    pub timings: Timings,
    /// For a check: the action whose expectation it is.
    pub after: Option<Action>,
    /// Whether the result is to tell what changed.
    #[serde(default)]
    pub changes: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stepped {
    #[serde(flatten)]
    pub page: ActionResult,
    /// What a field kept, when that is not what was given.
    pub value: Option<String>,
    pub withheld: Option<String>,
    /// The browser's ID.
    pub browser: Option<String>,
    /// Somebody is watching that browser.
    #[serde(default)]
    pub watched: bool,
}

impl FlowStep {
    pub fn press(&self) -> PagePress {
        PagePress { key: self.step.key.clone().unwrap_or_default() }
    }
}

impl Operation for FlowStep {
    const SPEC: Spec = part("flow_step", Effect::MayDestroy, "Run one step of a flow");
    type Output = Stepped;

    fn needs(&self) -> Vec<Need> {
        match self.step.action {
            Action::Navigate => vec![Need::Leave, Need::Open(self.step.url.clone().unwrap_or_default())],
            Action::Press => self.press().needs(),
            Action::Check | Action::Scroll => vec![Need::Read],
            Action::Click | Action::Fill | Action::Type | Action::Select | Action::Hover | Action::Secret => {
                vec![Need::Act]
            }
        }
    }

    fn intent(&self) -> String {
        self.step.intent()
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        let element = self.step.uid.as_deref().map(|uid| Aim::element(Locator::Ref(uid)));
        element.into_iter().chain(self.step.key.as_deref().and_then(Aim::key)).collect()
    }

    fn extra_time(&self) -> Duration {
        let typed = self.step.text.as_ref().filter(|_| self.step.action == Action::Type);
        let characters = typed.map_or(0, |text| text.chars().count()).try_into().unwrap_or(u32::MAX);
        self.timings.expect() + self.timings.typing(true).saturating_mul(characters)
    }
}
