//! Each browser's CDP endpoint: its URLs, how long they last, and the one client that may be connected.

mod admit;
mod console;
pub mod door;
mod visit;
mod warden;

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use sctl_api::{
    Code, Error, Millis,
    ops::endpoint::EndpointUrls,
    state::{EndpointScript, EndpointView, Owner},
};
use sctl_endpoint::Bridge;
use sctl_wire::random_hex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::{
    admit::{admit, is_granted},
    visit::Visit,
};
use crate::{
    clock,
    hub::{Changes, Hub},
};

const IDLE_LIFE: Millis = 60 * 60_000;

pub struct Endpoints {
    changes: Changes,
    idle_life: Millis,
    /// By browser ID, as are the clients.
    open: Mutex<HashMap<String, Endpoint>>,
    /// A client is here until its tabs are free again, which may be after its endpoint has gone.
    clients: watch::Sender<HashMap<String, Client>>,
}

#[derive(Clone)]
pub struct Endpoint {
    secret: String,
    id: String,
    /// The clients that were given the URLs. Any of them may be behind the script, so the rules of all bind it.
    holders: Vec<String>,
    /// The one that last asked for them, whose grants and claims count. None for the person.
    opened_by: Option<(String, Owner)>,
    /// Unless a client is connected then.
    pub expires_at: Millis,
}

#[derive(Clone)]
struct Client {
    name: Option<String>,
    bridge: Bridge,
    since: Millis,
    hang_up: CancellationToken,
}

impl Endpoint {
    pub fn urls(&self, host: &str) -> EndpointUrls {
        let Self { secret, id, .. } = self;
        EndpointUrls {
            http_url: format!("http://{host}/cdp/{secret}"),
            ws_url: format!("ws://{host}/cdp/{secret}/devtools/browser/{id}"),
        }
    }

    pub fn is_held_by(&self, client: &str) -> bool {
        self.holders.iter().any(|holder| holder == client)
    }

    fn add_holder(&mut self, client: &str) {
        if !self.is_held_by(client) {
            self.holders.push(client.into());
        }
    }
}

impl Endpoints {
    pub fn new(changes: Changes) -> Self {
        // Tests shorten the life. A shorter one only revokes sooner.
        let idle_life = std::env::var("SCTL_ENDPOINT_IDLE_MS").ok().and_then(|ms| ms.parse().ok());
        let idle_life = idle_life.unwrap_or(IDLE_LIFE).clamp(0, IDLE_LIFE);
        Self { changes, idle_life, open: Mutex::default(), clients: watch::Sender::default() }
    }

    pub fn has_client(&self, browser: &str) -> bool {
        self.clients.borrow().contains_key(browser)
    }

    /// The IDs of the browsers that have a client.
    pub fn connected(&self) -> Vec<String> {
        self.clients.borrow().keys().cloned().collect()
    }

    pub fn connected_since(&self, browser: &str) -> Option<Millis> {
        self.clients.borrow().get(browser).map(|client| client.since)
    }

    /// Waits until a client has the browser, and gives what a call on one of its tabs then ends with.
    pub async fn until_taken(&self, browser: &str) -> Error {
        let _ = self.clients.subscribe().wait_for(|clients| clients.contains_key(browser)).await;
        Code::EndpointConnected.error(
            "a script is connected to this browser's CDP endpoint, and has its tabs. Wait until it leaves, or end it \
             with cdp_close (`sctl cdp close`)",
        )
    }

    pub fn get(&self, browser: &str) -> Option<Endpoint> {
        self.open.lock().get(browser).filter(|endpoint| self.is_alive(browser, endpoint)).cloned()
    }

    /// The browser's endpoint, which is created if there is none, for a client and its agent or else for the person.
    pub fn open(&self, browser: &str, by: Option<(String, Owner)>) -> Endpoint {
        let mut open = self.open.lock();
        open.retain(|browser, endpoint| self.is_alive(browser, endpoint));
        let endpoint = open.entry(browser.into()).or_insert_with(|| Endpoint {
            secret: random_hex::<16>(),
            id: random_hex::<16>(),
            holders: Vec::new(),
            opened_by: None,
            expires_at: clock::now() + self.idle_life,
        });
        by.iter().for_each(|(client, _)| endpoint.add_holder(client));
        endpoint.opened_by = by;
        self.changes.announce();
        endpoint.clone()
    }

    /// Notes that a client is shown the URLs, if there are any.
    pub fn show_to(&self, browser: &str, client: &str) {
        self.open.lock().get_mut(browser).into_iter().for_each(|endpoint| endpoint.add_holder(client));
        self.changes.announce();
    }

    pub fn view(&self, browser: &str) -> Option<EndpointView> {
        let Endpoint { opened_by, expires_at, .. } = self.get(browser)?;
        let client = self.clients.borrow().get(browser).cloned();
        let script =
            client.map(|Client { name, since, bridge, .. }| EndpointScript { name, since, activity: bridge.view() });
        Some(EndpointView { opened_by: opened_by.map(|(client, _)| client), expires_at, script })
    }

    /// Revokes the URLs and drops the client. Says whether there was an endpoint.
    pub async fn close(&self, browser: &str) -> bool {
        let closed = self.open.lock().remove(browser).is_some_and(|endpoint| self.is_alive(browser, &endpoint));
        self.changes.announce();
        self.disconnect(browser).await;
        closed
    }

    /// Drops the client, and waits until its tabs are free.
    pub async fn disconnect(&self, browser: &str) {
        let Some(Client { hang_up, .. }) = self.clients.borrow().get(browser).cloned() else { return };
        hang_up.cancel();
        let is_gone = |clients: &HashMap<String, Client>| clients.get(browser).is_none_or(|now| now.hang_up != hang_up);
        let _ = self.clients.subscribe().wait_for(is_gone).await;
    }

    pub async fn disconnect_all(&self) {
        futures_util::future::join_all(self.connected().iter().map(|browser| self.disconnect(browser))).await;
    }

    /// The browser's ID, and its endpoint.
    fn with_secret(&self, guess: &str) -> Option<(String, Endpoint)> {
        let open = self.open.lock();
        let (browser, endpoint) =
            open.iter().find(|(_, endpoint)| sctl_wire::is_same_secret(&endpoint.secret, guess))?;
        self.is_alive(browser, endpoint).then(|| (browser.clone(), endpoint.clone()))
    }

    /// Starts the idle time anew.
    fn renew(&self, browser: &str) {
        if let Some(endpoint) = self.open.lock().get_mut(browser) {
            endpoint.expires_at = clock::now() + self.idle_life;
        }
    }

    fn is_alive(&self, browser: &str, endpoint: &Endpoint) -> bool {
        endpoint.expires_at > clock::now() || self.has_client(browser)
    }

    fn next_expiry(&self) -> Option<Millis> {
        let open = self.open.lock();
        open.iter().filter(|(browser, _)| !self.has_client(browser)).map(|(_, endpoint)| endpoint.expires_at).min()
    }
}

/// Forgets each endpoint when it expires, so that the app stops showing it.
pub async fn expire(hub: Arc<Hub>) {
    let endpoints = &hub.endpoints;
    loop {
        clock::sleep_until(hub.changes.until(|| endpoints.next_expiry()).await).await;
        endpoints.open.lock().retain(|browser, endpoint| endpoints.is_alive(browser, endpoint));
        hub.changes.announce();
    }
}
