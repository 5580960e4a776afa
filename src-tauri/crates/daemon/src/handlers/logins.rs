use sctl_api::{
    Error, Operation, Result, TabId, catalogue,
    ops::{
        flow::{Bindings, FlowBind},
        logins::{HandedBack, OfferedLogin, PageHandoff, Vault, VaultResult},
        page::{Label, Locator},
        vault::VaultFill,
    },
};
use sctl_page::{Context, Manner};
use serde_json::json;

use super::{Handler, Job, Run, handler};
use crate::{
    logins::{self, handoff},
    pipeline::Target,
};

pub fn handlers() -> Vec<Handler> {
    vec![handler::<Vault>(), handler::<PageHandoff>()]
}

fn tab(job: &Job<'_>) -> Result<TabId> {
    let Some(&Target::Existing { id, chosen }) = job.tab else { return Err(Error::internal("the call has no tab")) };
    job.make_current(id, chosen);
    Ok(id)
}

impl Run for Vault {
    async fn run(&self, job: &Job<'_>) -> Result<VaultResult> {
        let (hub, tab_id) = (job.hub(), tab(job)?);
        let Self::Fill { login, field, target } = self else {
            let (origin, logins) = logins::offered(job.gate, tab_id).await?;
            let offer =
                |login| OfferedLogin { fields: logins::fields(&login), label: login.label, origins: login.origins };
            return Ok(VaultResult::Listed { tab_id, origin, logins: logins.into_iter().map(offer).collect() });
        };
        let used = logins::find(job.gate, tab_id, login, *field).await?;
        let element = match target.required()? {
            Locator::Ref(element) | Locator::Selector(element) => element.into(),
            Locator::Label(label) => bind(job, tab_id, label).await?,
        };
        let lease_end = hub.trust.lease_end(&job.gate.asker, &used)? as f64 / 1000.0;
        let (value, lapses) = logins::value(hub, &used.login, *field).await?;
        let fill = VaultFill {
            origins: used.login.origins,
            element,
            field: *field,
            value,
            deadline: Some(lapses.map_or(lease_end, |lapses| lease_end.min(lapses as f64))),
            request_id: None,
            target_id: None,
        };
        let note_step = crate::flows::secret_step(job, tab_id, &used.login.label, &fill).await;
        crate::vault::fill(job, &fill).await?.into_result()?;
        note_step.into_iter().for_each(|note| note());
        job.record.summarize(format!("Filled in the {field} of the login “{}”", used.login.label));
        Ok(VaultResult::Filled { tab_id, login: used.login.label, filled: *field })
    }
}

/// The ref of the field that a label names, found as a flow's secret step finds it.
async fn bind(job: &Job<'_>, tab: TabId, Label { name, role, near }: Label<'_>) -> Result<String> {
    let step = json!({"action": "secret", "name": name, "role": role, "near": near});
    let request = catalogue::decode(FlowBind::SPEC.name, json!({"steps": [step]}))?;
    let (interface, manner) = (job.origin.visitor.interface, Manner::of(&request, false));
    let context = Context { gate: job.gate.clone(), viewer: String::new(), interface, in_front: false, manner };
    let Bindings { mut refs, failure, .. } = job.browser()?.engine.run(tab, &request, context).await?.reply.output()?;
    failure.map_or(Ok(()), |(_, error)| Err(error))?;
    refs.pop().flatten().ok_or_else(|| Error::internal("a label was bound to nothing"))
}

impl Run for PageHandoff {
    async fn run(&self, job: &Job<'_>) -> Result<HandedBack> {
        let tab_id = tab(job)?;
        handoff::wait(job, tab_id, self.message.trim()).await.map(|()| HandedBack { tab_id, done: true })
    }
}
