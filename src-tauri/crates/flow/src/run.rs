//! Runs steps, each as a call of its own, so that the guard judges it and the audit log has it.

use std::collections::HashMap;

use sctl_api::{
    Call, Caller, Code, Common, Error, Operation, Progress, Result,
    ops::{
        flow::{Action, Bindings, FlowBind, FlowRun, FlowStep, Step, Stepped, Timings, Warning},
        page::ActionResult,
        vault::{Field, Receipt, Secret, VaultFill},
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::steps::{self, at_step};

/// Values for `secret` steps, by login and field, in place of the app's stored logins.
pub type Secrets = HashMap<(String, Field), Secret>;

/// The timings that the environment asks for. What is not a number of milliseconds is ignored.
pub fn timings_from_env() -> Timings {
    let read = |name: &str| {
        let milliseconds: f64 = std::env::var(name).ok()?.trim().parse().ok()?;
        (milliseconds.is_finite() && milliseconds >= 0.0).then_some(milliseconds as u32)
    };
    Timings { pace: read("SCTL_PACE_MS"), typing: read("SCTL_TYPE_MS"), expect: read("SCTL_EXPECT_MS") }
}

pub struct Runner<'a> {
    pub caller: &'a dyn Caller,
    pub client: &'a str,
    pub progress: Progress,
    /// From the first call on, it names the browser and the tab that the flow stays in.
    pub common: Common,
    pub timings: Timings,
    pub secrets: &'a Secrets,
    pub warnings: Vec<Warning>,
    /// What a reply has said about the browser.
    pub notice: Option<String>,
}

impl Runner<'_> {
    /// Ends at the first failure. `begin` hears of each step, by its index, before it runs.
    pub async fn run(&mut self, steps: &[Step], begin: impl Fn(usize) + Send) -> Result<FlowRun> {
        let prefix = steps::prefix(steps);
        // The first step binds by itself before it acts.
        if prefix.iter().skip(1).any(|step| step.action.has_target()) {
            let bindings = self.bind(prefix).await.map_err(|error| at_step(0, prefix[0].action, error))?;
            if let Some((index, error)) = bindings.failure {
                return Err(at_step(index, prefix[index].action, error));
            }
        }
        let last_action = steps.iter().rposition(|step| step.action != Action::Check);
        let mut run =
            FlowRun { ok: true, steps: steps.len(), page: None, withheld: None, notice: None, warnings: Vec::new() };
        for (index, step) in steps.iter().enumerate() {
            begin(index);
            let done = self.step(step, Some(index) == last_action).await;
            let Stepped { page, value, withheld, watched, .. } =
                done.map_err(|error| at_step(index, step.action, error))?;
            let kept = value.map(|value| format!("the page kept another value: {value}"));
            self.warnings.extend(kept.map(|message| Warning { step: index + 1, message }));
            (run.page, run.withheld) = (Some(after(run.page.unwrap_or_default(), page)), withheld);
            let pace = self.timings.pace(watched);
            if !pace.is_zero() {
                tokio::time::sleep(pace).await;
            }
        }
        Ok(FlowRun { notice: self.notice.take(), warnings: self.warnings.clone(), ..run })
    }

    async fn step(&mut self, step: &Step, changes: bool) -> Result<Stepped> {
        let timings = self.timings;
        let check = |after| {
            let Step { expect_url, expect_text, .. } = step.clone();
            FlowStep { step: Step { expect_url, expect_text, ..Step::default() }, timings, after, changes: false }
        };
        let mut acted = match step.action {
            Action::Check => return self.send(&check(None)).await,
            Action::Secret => {
                self.fill_secret(step).await?;
                return self.send(&check(Some(step.action))).await;
            }
            _ => self.send(&FlowStep { step: step.clone(), timings, after: None, changes }).await?,
        };
        acted.page.changes.take_if(|_| !changes);
        if step.expect_text.is_none() && step.expect_url.as_ref().is_none_or(|part| acted.page.url.contains(part)) {
            return Ok(acted);
        }
        let checked = self.send(&check(Some(step.action))).await?;
        Ok(Stepped { page: after(acted.page, checked.page), value: acted.value, ..checked })
    }

    async fn send(&mut self, step: &FlowStep) -> Result<Stepped> {
        let stepped: Stepped = self.call(FlowStep::SPEC.name, step).await?;
        self.common.tab_id = Some(stepped.page.tab_id);
        self.common.browser = stepped.browser.clone().or(self.common.browser.take());
        Ok(stepped)
    }

    async fn bind(&mut self, steps: &[Step]) -> Result<Bindings> {
        let arguments = FlowBind { steps: steps.to_vec(), timings: self.timings };
        let bindings: Bindings = self.call(FlowBind::SPEC.name, &arguments).await?;
        self.common.tab_id = Some(bindings.tab_id);
        Ok(bindings)
    }

    async fn fill_secret(&mut self, step: &Step) -> Result<()> {
        let Bindings { failure, mut refs, page_origin, .. } = self.bind(std::slice::from_ref(step)).await?;
        failure.map_or(Ok(()), |(_, error)| Err(error))?;
        let (element, login) = (refs.pop().flatten(), step.login.clone().unwrap_or_default());
        let field = steps::secret_field(step).ok_or_else(|| Error::internal("the step was not checked"))?;
        let Some(value) = self.secrets.get(&(login.clone(), field)) else {
            let arguments = json!({"action": "fill", "login": login, "field": field, "ref": element});
            return self.call::<serde::de::IgnoredAny>("vault", &arguments).await.map(drop).map_err(
                |error| match error.code {
                    Code::NotFound | Code::Unsupported | Code::Blocked => error.code.error(format!(
                        "{}; `sctl run` also takes --secret-env {login}.{field}=VARIABLE",
                        error.message
                    )),
                    _ => error,
                },
            );
        };
        let arguments = json!({"origins": [page_origin], "element": element, "field": field, "value": value});
        self.call::<Receipt>(VaultFill::SPEC.name, &arguments).await?.into_result().map(drop)
    }

    /// Makes a call on the flow's tab.
    pub async fn reply(&mut self, operation: &str, own: &impl Serialize) -> Result<sctl_api::Reply> {
        let mut arguments = json!(own);
        for (name, value) in json!(self.common).as_object().into_iter().flatten() {
            if !value.is_null() && value != false {
                arguments[name] = value.clone();
            }
        }
        // Only the first call may take the tab from another agent, or bring it to the front.
        (self.common.activate, self.common.steal) = (false, false);
        let call = Call { operation: operation.into(), arguments, client: self.client.into() };
        self.caller.call(call, self.progress.clone()).await
    }

    async fn call<T: DeserializeOwned>(&mut self, operation: &str, own: &impl Serialize) -> Result<T> {
        #[derive(Deserialize)]
        struct Noticed {
            notice: Option<String>,
        }
        let reply = self.reply(operation, own).await?;
        self.notice = self.notice.take().or(reply.output::<Noticed>()?.notice);
        reply.output()
    }
}

/// The later state of the page, with what happened on the way to it.
fn after(earlier: ActionResult, later: ActionResult) -> ActionResult {
    ActionResult {
        navigated: earlier.navigated || later.navigated,
        new_tab_id: later.new_tab_id.or(earlier.new_tab_id),
        download: later.download.or(earlier.download),
        invalid: later.invalid.or(earlier.invalid),
        changes: later.changes.or(earlier.changes.filter(|_| !later.navigated)),
        ..later
    }
}
