//! One script's stay, from taking the browser's one seat to giving it up.

use std::{sync::Arc, time::Duration};

use sctl_api::{
    Code, Result,
    state::{AuditRow, Owner},
};
use sctl_endpoint::{Bridge, Tally};
use sctl_wire::socket::{self, MAX_BROWSER_MESSAGE, Socket};
use tokio_util::sync::CancellationToken;

use super::{Client, Endpoint, admit, warden::Keeper};
use crate::{clock, hub::Hub, online::Online};

/// However soon the script leaves again.
const NOTICE_TIME: Duration = Duration::from_secs(10);
const METHODS_LOGGED: usize = 3;

/// Dropping it frees the seat.
pub struct Visit {
    keeper: Arc<Keeper>,
    client: Client,
    endpoint: Endpoint,
    served: bool,
}

impl Visit {
    /// None if the seat is taken. From now on, calls on the browser's tabs end with `ENDPOINT_CONNECTED`.
    pub(super) fn seat(hub: &Arc<Hub>, browser: Arc<Online>, endpoint: Endpoint, name: Option<String>) -> Option<Self> {
        let keeper = Keeper::new(hub.clone(), browser.clone(), &endpoint);
        let bridge = Bridge::new(browser.relay.clone(), keeper.clone());
        let client = Client { name, since: clock::now(), hang_up: CancellationToken::new(), bridge };
        let seated = hub.endpoints.clients.send_if_modified(|clients| {
            !clients.contains_key(&browser.id) && clients.insert(browser.id.clone(), client.clone()).is_none()
        });
        seated.then(|| Self { keeper, client, endpoint, served: false })
    }

    pub(super) async fn hand_over(&self) -> Result<()> {
        let Keeper { hub, browser, .. } = &*self.keeper;
        // `cdp_close` may have come between the look at the URL and the seat.
        if hub.endpoints.with_secret(&self.endpoint.secret).is_none() {
            return Err(Code::NotFound.error("the endpoint has just been closed"));
        }
        admit(hub, browser)?;
        let nobody = Owner { id: String::new(), label: String::new(), process: None };
        hub.claims.require_alone(self.endpoint.opened_by.as_ref().map_or(&nobody, |(_, owner)| owner), browser).await?;
        browser.engine.detach_all().await;
        self.client.bridge.begin().await
    }

    pub async fn serve(mut self, socket: Socket) {
        self.served = true;
        let (keeper, Client { name, since, hang_up, bridge }) = (self.keeper.clone(), self.client.clone());
        let Keeper { hub, browser, .. } = &*keeper;
        let _working = hub.presence.work();
        let script = name.as_deref().map_or_else(|| "A script".into(), |name| format!("A script ({name})"));
        keeper.record(keeper.row("cdp_connect", format!("{script} connected to the CDP endpoint")));
        if let Some(person) = &hub.person {
            let body = format!(
                "{script} now controls {}. You can disconnect it from the tray.",
                hub.browsers.name_of(&browser.id)
            );
            tokio::spawn(tokio::time::timeout(NOTICE_TIME, person.notify("A script has connected", body)));
        }
        hub.changes.announce();

        // A larger message than the limit gets an error, which needs it to be read.
        let socket = socket::widen(socket, MAX_BROWSER_MESSAGE).await;
        let dropped = async {
            let is_offline = || !hub.browsers.online().iter().any(|online| Arc::ptr_eq(online, browser));
            let offline = hub.changes.until(|| {
                bridge.reconsider();
                is_offline().then_some(())
            });
            tokio::select! {
                biased;
                () = hub.trust.until_paused() => "the person has paused all agents",
                () = hang_up.cancelled() => "sctl has ended the connection",
                () = offline => "the browser has disconnected from sctl",
            }
        };
        let freed = || {
            let row = keeper.row("cdp_disconnect", summary(&script, bridge.tally()));
            keeper.record(AuditRow { duration_ms: (clock::now() - since) as f64, ..row });
            hub.vault.cdp_client_left(&browser.id);
            hub.endpoints.renew(&browser.id);
            drop(self);
        };
        hub.vault.cdp_client_came(&browser.id);
        bridge.serve(socket, dropped, freed).await;
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let Keeper { hub, browser, .. } = &*self.keeper;
        if !self.served {
            drop(self.client.bridge.end());
        }
        hub.endpoints.clients.send_modify(|clients| drop(clients.remove(&browser.id)));
        hub.changes.announce();
    }
}

fn summary(script: &str, Tally { commands, methods }: Tally) -> String {
    let most_used = methods.iter().take(METHODS_LOGGED).map(|(method, count)| format!("; {method}: {count}"));
    format!("{script} left after {commands} commands{}", most_used.collect::<String>())
}
