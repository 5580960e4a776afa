use sctl_api::{
    Code, Result,
    ops::endpoint::{CdpClose, CdpEndpoint, CdpStatus, EndpointClosed, EndpointReport, NamedBrowser},
};

use super::{Handler, Job, Run, handler};
use crate::{
    clock,
    endpoints::{self, Endpoint},
};

pub fn handlers() -> Vec<Handler> {
    vec![handler::<CdpEndpoint>(), handler::<CdpClose>(), handler::<CdpStatus>()]
}

impl Run for CdpEndpoint {
    async fn run(&self, job: &Job<'_>) -> Result<EndpointReport> {
        let (hub, online) = (job.hub(), job.browser()?);
        endpoints::admit(hub, online)?;
        let browser = NamedBrowser { id: online.id.clone(), name: hub.browsers.name_of(&online.id) };
        let endpoint = hub.endpoints.open(&online.id, Some((job.client().into(), job.owner.clone())));
        Ok(report(job, browser, Some(endpoint)))
    }
}

impl Run for CdpClose {
    async fn run(&self, job: &Job<'_>) -> Result<EndpointClosed> {
        let browser = named(job, self.browser.as_deref())?;
        Ok(EndpointClosed { closed: job.hub().endpoints.close(&browser.id).await, browser })
    }
}

impl Run for CdpStatus {
    async fn run(&self, job: &Job<'_>) -> Result<EndpointReport> {
        let (hub, browser) = (job.hub(), named(job, self.browser.as_deref())?);
        // Looking asks nobody, so it shows the URLs only to a client that would be given them without a question.
        if hub.endpoints.get(&browser.id).is_some() && endpoints::is_granted(hub, &browser.id, job.client()) {
            hub.endpoints.show_to(&browser.id, job.client());
        }
        let endpoint = hub.endpoints.get(&browser.id);
        Ok(report(job, browser, endpoint))
    }
}

fn report(job: &Job<'_>, browser: NamedBrowser, endpoint: Option<Endpoint>) -> EndpointReport {
    let endpoint = endpoint.as_ref();
    let since = endpoint.and(job.hub().endpoints.connected_since(&browser.id));
    let held = endpoint.filter(|endpoint| endpoint.is_held_by(job.client()));
    EndpointReport {
        browser,
        urls: held.map(|endpoint| endpoint.urls(&job.origin.visitor.reached_at)),
        client_connected: endpoint.map(|_| since.is_some()),
        connected_at: since.map(clock::rfc3339),
        expires_at: endpoint.filter(|_| since.is_none()).map(|endpoint| clock::rfc3339(endpoint.expires_at)),
    }
}

/// The browser that a call means. One that it names may be offline.
fn named(job: &Job<'_>, wanted: Option<&str>) -> Result<NamedBrowser> {
    let browsers = &job.hub().browsers;
    let id = match (browsers.select(wanted, false), wanted) {
        (Err(error), Some(wanted)) if error.code == Code::BrowserOffline => {
            let by_prefix = || browsers.infos().into_iter().map(|info| info.id).find(|id| id.starts_with(wanted));
            browsers.named(wanted).map(|paired| paired.id).or_else(by_prefix).ok_or(error)?
        }
        (online, _) => online?.remove(0).id.clone(),
    };
    let name = browsers.name_of(&id);
    job.record.note(|row| row.browser = Some(name.clone()));
    Ok(NamedBrowser { id, name })
}
