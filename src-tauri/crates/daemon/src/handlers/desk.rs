use futures_util::future::join_all;
use sctl_api::{
    Code, Error, Result,
    ops::desk::{BrowserClose, BrowserOpen, BrowserReap, BrowserStatus, Desk, InstanceStatus},
};
use sctl_browser::managed::instances;
use sctl_guard::Place;

use super::{Handler, Job, Run, handler};

pub fn handlers() -> Vec<Handler> {
    vec![handler::<BrowserOpen>(), handler::<BrowserClose>(), handler::<BrowserStatus>(), handler::<BrowserReap>()]
}

impl Run for BrowserOpen {
    async fn run(&self, job: &Job<'_>) -> Result<Desk> {
        job.hub().desk.open(&job.gate.hub, job.origin, self.headed).await?;
        survey(job).await
    }
}

impl Run for BrowserClose {
    async fn run(&self, job: &Job<'_>) -> Result<Desk> {
        let hub = job.hub();
        let named = self.browser.as_deref().map(|name| hub.browsers.select(Some(name), false)).transpose()?;
        let mine = hub.desk.id_of(&job.origin.visitor.session).await;
        match named.into_iter().flatten().find(|browser| Some(&browser.id) != mine.as_ref()) {
            None => hub.desk.close(job.origin).await,
            Some(other) if other.managed.is_some() => {
                return Err(
                    Code::Conflict.error("that browser is another client's, and closes when that client leaves")
                );
            }
            Some(paired) => {
                let tabs = paired.engine.attached().into_iter().map(|tab| tab.tab_id);
                let own = tabs.filter(|tab| hub.claims.check(job.owner, &paired.id, &[*tab], false).is_ok());
                join_all(own.map(|tab| paired.engine.detach(tab))).await;
                job.record.summarize(format!("Detached from {}", hub.browsers.name_of(&paired.id)));
            }
        }
        survey(job).await
    }
}

impl Run for BrowserStatus {
    async fn run(&self, job: &Job<'_>) -> Result<Desk> {
        survey(job).await
    }
}

impl Run for BrowserReap {
    async fn run(&self, job: &Job<'_>) -> Result<Desk> {
        let data_dir = job.hub().data_dir.clone();
        let reaped = tokio::task::spawn_blocking(move || instances::reap(&data_dir)).await.map_err(Error::internal)?;
        reaped.map_err(|cause| Error::internal(format!("an orphaned browser could not be ended: {cause}")))?;
        survey(job).await
    }
}

async fn survey(job: &Job<'_>) -> Result<Desk> {
    let mine = job.hub().desk.id_of(&job.origin.visitor.session).await;
    let mut desk = Desk::default();
    for mut instance in instances::list(&job.hub().data_dir) {
        for tab in &mut instance.tabs {
            tab.site.take_if(|site| job.gate.screen().hides_place(&Place::Site(site.clone())));
        }
        match instance.status {
            InstanceStatus::Closed => desk.closed.push(instance),
            InstanceStatus::Orphaned => desk.orphans.push(instance),
            status if Some(&instance.id) == mine.as_ref() => {
                desk.open = status == InstanceStatus::Running;
                desk.mine = Some(instance);
            }
            InstanceStatus::Running | InstanceStatus::ChromeDead => desk.others.push(instance),
        }
    }
    Ok(desk)
}
