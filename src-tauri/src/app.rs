//! What the tray and the window share.

use std::io;

use sctl_api::{Error, Result, state::Overview, text};
use sctl_clients::Clients;
use sctl_daemon::Console;
use sctl_store::DataDir;
use sctl_wire::ListenAddress;
use serde::Serialize;
use tokio::sync::watch;
use ts_rs::TS;

use crate::{options::Options, os, status::Status, window};

pub struct App {
    pub console: Console,
    pub data_dir: DataDir,
    pub address: ListenAddress,
    pub window: window::Session,
    login_command: Vec<String>,
    start_at_login: watch::Sender<bool>,
}

/// All that the tray and the window show, bar the audit log and the AI clients' files.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AppState {
    pub overview: Overview,
    pub status: Status,
    /// For each grant, the words that complete "The client may …".
    pub grant_phrases: Vec<String>,
    pub start_at_login: bool,
}

/// Gives the state now, and then each time that it differs.
pub struct Subscription {
    console: Console,
    daemon: watch::Receiver<()>,
    start_at_login: watch::Receiver<bool>,
    last: Option<AppState>,
}

impl App {
    pub fn new(console: Console, options: &Options, data_dir: DataDir) -> io::Result<Self> {
        let login_command = options.login_command(&data_dir)?;
        Ok(Self {
            console,
            data_dir,
            address: options.listen_address.clone(),
            window: window::Session::default(),
            start_at_login: watch::Sender::new(os::autostart::is_enabled(&login_command)),
            login_command,
        })
    }

    pub fn subscribe(&self) -> Subscription {
        let (daemon, start_at_login) = (self.console.changes(), self.start_at_login.subscribe());
        Subscription { console: self.console.clone(), daemon, start_at_login, last: None }
    }

    pub fn set_start_at_login(&self, wanted: bool) -> Result<()> {
        let changed = if wanted { os::autostart::enable(&self.login_command) } else { os::autostart::disable() };
        self.check_start_at_login();
        changed.map_err(|cause| Error::internal(format!("Start at login could not be changed: {cause}")))
    }

    /// The desktop's own settings can change it too.
    pub fn check_start_at_login(&self) {
        self.start_at_login.send_replace(os::autostart::is_enabled(&self.login_command));
    }

    /// Reads or edits the AI clients' files, off the async threads.
    pub fn with_clients<T>(&self, work: impl FnOnce(&Clients) -> Result<T, sctl_clients::Error>) -> Result<T> {
        tokio::task::block_in_place(|| work(&Clients::new(&self.data_dir, &self.address)?)).map_err(Error::internal)
    }
}

impl AppState {
    pub fn new(overview: Overview, start_at_login: bool) -> Self {
        let grant_phrases = overview.grants.iter().map(|grant| text::printable(&grant.privilege.to_string())).collect();
        Self { status: Status::of(&overview), grant_phrases, overview, start_at_login }
    }
}

impl Subscription {
    /// None once the daemon has stopped.
    pub async fn next(&mut self) -> Option<AppState> {
        loop {
            let start_at_login = *self.start_at_login.borrow_and_update();
            let state = Some(AppState::new(self.console.overview(), start_at_login));
            if state != self.last {
                self.last.clone_from(&state);
                return state;
            }
            tokio::select! {
                changed = self.daemon.changed() => changed.ok()?,
                changed = self.start_at_login.changed() => changed.ok()?,
            }
        }
    }
}
