//! One managed browser, from its launch to its end.

use std::sync::Arc;

use futures_util::FutureExt;
use sctl_api::{Code, Result, ops::desk::InstanceTab};
use sctl_browser::managed::{
    Launch, ManagedBrowser,
    instances::{self, Record},
};
use sctl_guard::Place;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Managed;
use crate::{clock, extension, hub::Hub, online::Online};

/// Dropping it closes the browser.
pub struct Running {
    pub online: Arc<Online>,
    kept: JoinHandle<()>,
    wanted: DropGuard,
}

impl Running {
    pub async fn start(hub: &Arc<Hub>, launch: &Launch) -> Result<Self> {
        let browser = ManagedBrowser::start(launch).await?;
        let free_folder = hub.desk.is_standalone().then(|| std::fs::canonicalize(".").ok()).flatten();
        // Some AI clients start their servers in the root folder.
        let managed = Managed {
            headed: launch.headed,
            launched: launch.cdp_url.is_none(),
            free_folder: free_folder.filter(|f| f.parent().is_some()),
        };
        let online = Arc::new(Online::new(hub, sctl_wire::random_hex::<16>(), browser.relay.clone(), Some(managed)));
        hub.browsers.add_managed(&online, &browser.product);
        let mut record = Record::new(online.id.clone(), &browser, launch.headed, clock::now_rfc3339());
        record.tabs = tabs_of(&browser);
        save(hub, &record);
        let unwanted = CancellationToken::new();
        let unclosed = hub.desk.unclosed.subscribe();
        let kept =
            tokio::spawn(keep(hub.clone(), online.clone(), browser, record, unwanted.clone()).map(|()| drop(unclosed)));
        Ok(Self { online, kept, wanted: unwanted.drop_guard() })
    }

    pub fn is_alive(&self) -> bool {
        !self.online.hang_up.is_cancelled()
    }

    pub async fn close(self) {
        drop(self.wanted);
        let _ = self.kept.await;
    }
}

/// A browser that has died stays on the desk as such, until it is launched again or its client leaves.
async fn keep(
    hub: Arc<Hub>,
    online: Arc<Online>,
    mut browser: ManagedBrowser,
    mut record: Record,
    unwanted: CancellationToken,
) {
    let mut changes = browser.changes();
    loop {
        tokio::select! {
            notice = browser.notice() => match notice {
                Some(notice) => extension::on_notice(&hub, &online, notice),
                None => break,
            },
            Ok(()) = changes.changed() => {
                let tabs = tabs_of(&browser);
                if tabs != record.tabs && !tabs.is_empty() {
                    record.tabs = tabs;
                    save(&hub, &record);
                }
            }
            () = online.hang_up.cancelled() => break,
            () = unwanted.cancelled() => break,
        }
    }
    hub.browsers.remove(&online.id);
    let gone = Code::OperationExpired.error("the browser closed before the person answered; try again");
    hub.trust.void(|waiting| waiting.question.asker.browser == online.id, &gone);
    browser.close().await;
    hub.vault.browser_ended(&online.id);
    unwanted.cancelled().await;
    record.closed = true;
    save(&hub, &record);
    instances::prune(&hub.data_dir);
}

fn tabs_of(browser: &ManagedBrowser) -> Vec<InstanceTab> {
    let site =
        |url: &str| Some(Place::of_url(url)).filter(|place| !place.is_siteless()).map(|place| place.site().into());
    browser.tabs().into_iter().map(|(tab_id, url)| InstanceTab { tab_id, site: site(&url) }).collect()
}

/// A full disk must not stop the browser.
fn save(hub: &Hub, record: &Record) {
    if let Err(cause) = record.save(&hub.data_dir) {
        tracing::error!("a managed browser could not be recorded in the data directory: {cause}");
    }
}
