use std::time::Duration;

use sctl_api::{
    Code, Result,
    ops::browsers::{BrowserListing, BrowsersForget, BrowsersList, Connect, ConnectAccept, Forgotten, PairingCode},
    state::BrowserInfo,
};

use super::{Handler, Job, Run, handler};

/// Long enough for the keychain to be unlocked, and for an outdated extension to reload.
const TIME_TO_COME_ONLINE: Duration = Duration::from_secs(45);

pub fn handlers() -> Vec<Handler> {
    vec![handler::<BrowsersList>(), handler::<BrowsersForget>(), handler::<Connect>(), handler::<ConnectAccept>()]
}

impl Run for BrowsersList {
    async fn run(&self, job: &Job<'_>) -> Result<BrowserListing> {
        Ok(BrowserListing { browsers: job.hub().browsers.infos() })
    }
}

impl Run for BrowsersForget {
    async fn run(&self, job: &Job<'_>) -> Result<Forgotten> {
        let name = job.hub().forget(&self.browser).await?;
        job.record.summarize(format!("Forgot {name}"));
        Ok(Forgotten { forgot: self.browser.clone() })
    }
}

impl Run for Connect {
    async fn run(&self, job: &Job<'_>) -> Result<PairingCode> {
        let window = job.hub().pairing.open()?;
        Ok(PairingCode { code: window.code, expires_at: window.expires_at })
    }
}

impl Run for ConnectAccept {
    async fn run(&self, job: &Job<'_>) -> Result<BrowserInfo> {
        let hub = job.hub();
        let id = hub.pairing.accept_first().await?;
        let online = hub.changes.until(|| hub.browsers.infos().into_iter().find(|info| info.id == id && info.online));
        tokio::time::timeout(TIME_TO_COME_ONLINE, online).await.map_err(|_| {
            Code::OperationExpired
                .error("a browser took the code but did not come online; its popup and sctl's log say why")
        })
    }
}
