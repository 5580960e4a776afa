//! Browsers that sctl launches on a temporary profile, or attaches to by their CDP URL.

mod find;
pub mod instances;
mod process;
mod remote;
mod switches;
mod window;

use std::{env, sync::Arc, time::Duration};

use sctl_api::{Code, Error, Result, TabId};
use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
    time::timeout,
};

use self::process::Chrome;
use crate::{
    cdp::LinkError,
    direct::Direct,
    relay::{Notice, Relay},
};

/// A first start on a busy machine, with a virus scanner, is slow.
const START_WITHIN: Duration = Duration::from_secs(40);
const LEAVE_WITHIN: Duration = Duration::from_secs(2);

/// How to come by a managed browser.
#[derive(Debug, Clone)]
pub struct Launch {
    pub headed: bool,
    /// Attach to this browser instead of launching one.
    pub cdp_url: Option<String>,
}

impl Launch {
    /// The flags, else `SCTL_HEADED` and `SCTL_CDP_URL`.
    pub fn from_env(headed: bool, cdp_url: Option<String>) -> Self {
        Self {
            headed: headed || (setting("SCTL_HEADED").is_none_or(|value| value != "0") && has_display()),
            cdp_url: cdp_url.or_else(|| setting("SCTL_CDP_URL")),
        }
    }
}

/// Dropping it kills a browser that was launched, and only disconnects from one that was attached to.
pub struct ManagedBrowser {
    pub relay: Relay,
    /// Such as `Chrome/156.0.1.2`.
    pub product: String,
    direct: Arc<Direct>,
    /// Ends when the browser does.
    notices: mpsc::UnboundedReceiver<Notice>,
    chrome: Option<Chrome>,
    /// The tab that work begins in.
    first_tab: TabId,
    _link: JoinSet<()>,
}

impl ManagedBrowser {
    pub async fn start(launch: &Launch) -> Result<Self> {
        let late = |_| unavailable(format!("the browser did not answer within {} s", START_WITHIN.as_secs()));
        timeout(START_WITHIN, Self::connect(launch)).await.map_err(late)?
    }

    /// The next thing that the daemon must hear. `None` once the browser is gone.
    pub async fn notice(&mut self) -> Option<Notice> {
        self.notices.recv().await
    }

    /// The tabs and their URLs.
    pub fn tabs(&self) -> Vec<(TabId, String)> {
        self.direct.tabs()
    }

    /// Changes whenever [`Self::tabs`] may have.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.direct.changes()
    }

    /// Quits a browser that was launched and deletes its profile. Of any other, it closes the tab that it opened.
    pub async fn close(mut self) {
        match self.chrome.take() {
            Some(chrome) => chrome.end().await,
            None => drop(timeout(LEAVE_WITHIN, self.direct.close(&[self.first_tab])).await),
        }
    }

    async fn connect(launch: &Launch) -> Result<Self> {
        let (channel, chrome) = match &launch.cdp_url {
            Some(url) => (remote::connect(url).await?, None),
            None => Chrome::launch(launch.headed).map(|(channel, chrome)| (channel, Some(chrome)))?,
        };
        let (direct, queued) = Direct::new();
        let relay = Relay::over(direct.clone());
        let (tell, notices) = mpsc::unbounded_channel();
        let mut link = JoinSet::new();
        link.spawn({
            let (direct, relay) = (direct.clone(), relay.clone());
            async move { direct.run(&relay, channel, queued, |notice| drop(tell.send(notice))).await }
        });
        let mut this = Self { relay, product: String::new(), direct, notices, chrome, first_tab: 0, _link: link };
        match (this.prepare(launch).await, &mut this.chrome) {
            (Ok(()), _) => Ok(this),
            (Err(LinkError::Closed), Some(chrome)) => Err(chrome.failure().await),
            (Err(LinkError::Closed), None) => Err(unavailable("the browser at the CDP URL closed the connection")),
            (Err(LinkError::Refused(reason)), _) => Err(unavailable(format!("the browser refused: {reason}"))),
        }
    }

    async fn prepare(&mut self, launch: &Launch) -> Result<(), LinkError> {
        let direct = &self.direct;
        let version = direct.browser::<Value>("Browser.getVersion", Value::Null);
        let discovered = direct
            .browser::<Value>("Target.setDiscoverTargets", json!({"discover": true, "filter": [{"type": "page"}]}));
        // Any other behaviour overwrites a file of the same name.
        let downloads = json!({"behavior": "default", "eventsEnabled": true});
        drop(direct.browser::<Value>("Browser.setDownloadBehavior", downloads));
        self.product = version.await?["product"].as_str().unwrap_or_default().into();
        discovered.await?;
        if self.chrome.is_none() {
            // The tabs that are there are somebody's.
            self.first_tab = direct.open(json!({"url": "about:blank"})).await?;
            return Ok(());
        }
        self.first_tab = direct.first_tab().await?;
        match window::arrange(direct, self.first_tab, launch.headed).await {
            // An older browser keeps the size that its switches gave it.
            Err(LinkError::Refused(_)) => Ok(()),
            arranged => arranged,
        }
    }
}

fn unavailable(message: impl Into<String>) -> Error {
    Code::NoBrowserConnected.error(message)
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos")) || setting("DISPLAY").or_else(|| setting("WAYLAND_DISPLAY")).is_some()
}
