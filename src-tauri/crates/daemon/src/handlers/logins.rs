use sctl_api::{
    Error, Result, TabId,
    ops::{
        logins::{HandedBack, OfferedLogin, PageHandoff, Vault, VaultResult},
        page::Locator,
        vault::VaultFill,
    },
};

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
        let lease_end = hub.trust.lease_end(&job.gate.asker, &used)? as f64 / 1000.0;
        let (value, lapses) = logins::value(hub, &used.login, *field).await?;
        let (Locator::Ref(element) | Locator::Selector(element)) = target.required()? else {
            return Err(Error::invalid("name the field by ref or selector"));
        };
        let fill = VaultFill {
            origins: used.login.origins,
            element: element.into(),
            field: *field,
            value,
            deadline: Some(lapses.map_or(lease_end, |lapses| lease_end.min(lapses as f64))),
            request_id: None,
            target_id: None,
        };
        crate::vault::fill(job, &fill).await?.into_result()?;
        job.record.summarize(format!("Filled in the {field} of the login “{}”", used.login.label));
        Ok(VaultResult::Filled { tab_id, login: used.login.label, filled: *field })
    }
}

impl Run for PageHandoff {
    async fn run(&self, job: &Job<'_>) -> Result<HandedBack> {
        let tab_id = tab(job)?;
        handoff::wait(job, tab_id, self.message.trim()).await.map(|()| HandedBack { tab_id, done: true })
    }
}
