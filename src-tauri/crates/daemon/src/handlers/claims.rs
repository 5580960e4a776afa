use futures_util::future::join_all;
use sctl_api::{
    Code, Result,
    ops::claims::{ClaimListing, ClaimedTab, ClaimsList, ClaimsReset, Released, Reset, TabsRelease},
};

use super::{Handler, Job, Run, handler};

/// A browser that is slower than this keeps the claims of its closed tabs in the list.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);

pub fn handlers() -> Vec<Handler> {
    vec![handler::<ClaimsList>(), handler::<ClaimsReset>(), handler::<TabsRelease>()]
}

async fn forget_closed(job: &Job<'_>) {
    let online = job.hub().browsers.online();
    let swept = join_all(online.iter().map(|browser| job.hub().claims.forget_closed(browser)));
    let _ = tokio::time::timeout(PATIENCE, swept).await;
}

impl Run for ClaimsList {
    async fn run(&self, job: &Job<'_>) -> Result<ClaimListing> {
        forget_closed(job).await;
        let hub = job.hub();
        let claims = hub.claims.list(&job.owner.id)?.into_iter().map(|(claim, holder)| ClaimedTab {
            browser: hub.browsers.name_of(&claim.browser),
            tab_id: claim.tab,
            holder,
        });
        Ok(ClaimListing { claims: claims.collect() })
    }
}

impl Run for ClaimsReset {
    async fn run(&self, job: &Job<'_>) -> Result<Reset> {
        Ok(Reset { discarded: job.hub().claims.reset().await })
    }
}

impl Run for TabsRelease {
    async fn run(&self, job: &Job<'_>) -> Result<Released> {
        let hub = job.hub();
        let owner = job.origin.owner(job.client(), self.agent_id.as_deref())?;
        let browser = match self.browser.as_deref() {
            None => None,
            Some(wanted) => match (hub.browsers.select(wanted.into(), false), hub.browsers.named(wanted)) {
                (Err(error), Some(paired)) if error.code == Code::BrowserOffline => Some(paired.id),
                (selected, _) => selected?.first().map(|browser| browser.id.clone()),
            },
        };
        forget_closed(job).await;
        Ok(Released { released: hub.claims.release(&owner, browser.as_deref(), self.tab_id)? })
    }
}
