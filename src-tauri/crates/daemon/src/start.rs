//! Starting and stopping.

use std::{
    fs::File,
    io,
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Duration,
};

use sctl_api::{Call, Caller, Interface, Operation, ops::lifecycle, state::Policy};
use sctl_browser::bundle;
use sctl_store::{DataDir, Keys, Store, StoreError, private};
use sctl_wire::{
    Key, ListenAddress,
    control::{Client, ConnectError},
};
use tokio::{net::TcpListener, task::JoinSet};

use crate::{
    Console, Person,
    browsers::Browsers,
    claims::ClaimDesk,
    desk::Desk,
    endpoints::{self, Endpoints},
    hub::{Changes, Hub},
    listener,
    pairing::PairingDesk,
    presence::{self, Presence},
    refs::Refs,
    security::SecurityLog,
    settings::{FIRST_UNUSED_REF, FIRST_UNUSED_STANDALONE_REF, INSTALLATION, PERSON_IN_CHARGE, Settings},
    trust::{self, Trust},
    undo::Undos,
    vault::{self, Vault},
};

pub struct Config {
    pub data_dir: DataDir,
    pub address: ListenAddress,
    /// Lets `address` be other than loopback.
    pub allow_remote: bool,
    /// For this run. By default, the one that the person chose in the app.
    pub policy: Option<Policy>,
    /// The app. Without it, questions go to each browser's approval window.
    pub person: Option<Arc<dyn Person>>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("{}", if *app {
        "the sctl app is already running, and the daemon is part of it. Use that one, or quit it from its tray menu first"
    } else {
        "sctl is already running with this data directory, as `sctl serve` or on another address. Use that one, or stop it first"
    })]
    AlreadyRunning { app: bool },
    #[error("{address} is already in use by {}. Stop that, or choose another port with --listen-address", if *by_sctl {
        "an sctl with another --data-dir"
    } else {
        "another program"
    })]
    PortInUse { address: ListenAddress, by_sctl: bool },
    #[error(
        "{0} is not a loopback address, and sctl's traffic is not encrypted. To listen there anyway, add --allow-remote"
    )]
    NotLoopback(ListenAddress),
    #[error("cannot listen on {address}: {cause}. Choose another --listen-address")]
    Bind { address: ListenAddress, cause: io::Error },
    #[error("cannot use the data directory {}: {cause}. Make it writable, or choose another --data-dir", path.display())]
    DataDir { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub struct Daemon {
    hub: Arc<Hub>,
    tasks: JoinSet<()>,
    _lock: File,
}

impl Daemon {
    pub async fn start(config: Config) -> Result<Self, StartError> {
        sctl_wire::release_large_blocks();
        let Config { data_dir, address, allow_remote, policy, person } = config;
        let unusable = |cause| StartError::DataDir { path: data_dir.path().into(), cause };
        let Some(lock) = data_dir.lock().map_err(unusable)? else {
            return Err(StartError::AlreadyRunning { app: is_app_running(&data_dir, &address).await });
        };
        let listener = bind(&data_dir, &address, allow_remote).await?;
        let token = Key::generate();
        private::write(&data_dir.token_file(), token.to_hex().as_bytes()).map_err(unusable)?;
        bundle::withdraw_code(&data_dir);
        if person.is_some() || data_dir.extension_dir().exists() {
            bundle::install(&data_dir, &address).map_err(unusable)?;
        }

        let hub = Arc::new(load(data_dir, address, token, policy, person, Desk::default()).await?);
        hub.load_scriptcats().await?;
        hub.vault.restore().await?;
        let mut tasks = JoinSet::new();
        tasks.spawn(vault::watch(hub.clone()));
        tasks.spawn(listener::run(hub.clone(), listener));
        tasks.spawn(endpoints::expire(hub.clone()));
        tasks.spawn(trust::present(hub.clone()));
        tasks.spawn(presence::watch_work(hub.clone()));
        tasks.spawn(keep_house(hub.clone()));
        tracing::info!("sctl {} listens on {} under the {} policy", sctl_api::VERSION, hub.address, hub.trust.policy());
        Ok(Self { hub, tasks, _lock: lock })
    }

    pub fn console(&self) -> Console {
        Console::new(self.hub.clone())
    }

    /// Lets go of all tabs, ends all connections, and writes what is still in memory.
    pub async fn stop(mut self) {
        self.hub.pairing.close();
        tokio::join!(self.hub.detach_all(), self.hub.desk.close_all());
        self.tasks.shutdown().await;
        self.hub.trust.save_last_uses().await;
        self.hub.claims.save().await;
        if let Err(cause) = self.hub.refs.reserve(0).await.and(self.hub.store.settle().await) {
            tracing::error!("{cause}");
        }
    }
}

pub(crate) async fn load(
    data_dir: DataDir,
    address: ListenAddress,
    token: Key,
    policy: Option<Policy>,
    person: Option<Arc<dyn Person>>,
    desk: Desk,
) -> Result<Hub, StoreError> {
    let store = Store::open(&data_dir)?;
    // A daemon may be running on the same database.
    let state = if desk.is_standalone() { Store::scratch()? } else { store.clone() };
    let settings = Arc::new(Settings::load(&state).await?);
    let installation = settings.get(INSTALLATION).unwrap_or_else(sctl_wire::random_hex::<8>);
    settings.set(INSTALLATION, &installation).await?;
    if person.is_some() {
        settings.set(PERSON_IN_CHARGE, true).await?;
    }
    let refs = match desk.is_standalone() {
        true => Refs::load(Arc::new(Settings::load(&store).await?), FIRST_UNUSED_STANDALONE_REF).await?,
        false => Refs::load(settings.clone(), FIRST_UNUSED_REF).await?,
    };
    let changes = Changes::default();
    Ok(Hub {
        keys: Keys::new(&data_dir, installation),
        likely_key_storage: OnceLock::new(),
        browsers: Browsers::new(state.browsers().await?, changes.clone()),
        endpoints: Endpoints::new(changes.clone()),
        pairing: PairingDesk::new(data_dir.clone(), address.clone(), changes.clone()),
        trust: Trust::load(state.clone(), settings.clone(), changes.clone(), policy).await?,
        claims: ClaimDesk::load(state.clone(), changes.clone()).await,
        handoffs: Default::default(),
        lifecycle: Default::default(),
        presence: Presence::new(changes.clone()),
        refs,
        scriptcats: Default::default(),
        replay: Default::default(),
        restarts: Default::default(),
        security: SecurityLog::default(),
        undos: Undos::default(),
        journal: Default::default(),
        flow_runs: Default::default(),
        vault: Vault::new(state, changes.clone()),
        data_dir,
        desk,
        address,
        token,
        store,
        settings,
        person,
        changes,
    })
}

async fn bind(data_dir: &DataDir, address: &ListenAddress, allow_remote: bool) -> Result<TcpListener, StartError> {
    let failed = |cause| StartError::Bind { address: address.clone(), cause };
    let mut candidates: Vec<_> = tokio::net::lookup_host(address.parts()).await.map_err(failed)?.collect();
    // One address only, IPv4 first: falling back to another would put two daemons behind one name.
    candidates.sort_by_key(|candidate| candidate.is_ipv6());
    let first = candidates.first().ok_or_else(|| failed(io::ErrorKind::AddrNotAvailable.into()))?;
    if !allow_remote && !first.ip().is_loopback() {
        return Err(StartError::NotLoopback(address.clone()));
    }
    match TcpListener::bind(first).await {
        Err(cause) if cause.kind() == io::ErrorKind::AddrInUse => {
            let client = control_client(data_dir, address);
            let answer = tokio::time::timeout(Duration::from_millis(500), client.connect("sctl")).await;
            let by_sctl = matches!(answer, Ok(Ok(()) | Err(ConnectError::TokenRefused { .. })));
            Err(StartError::PortInUse { address: address.clone(), by_sctl })
        }
        bound => bound.map_err(failed),
    }
}

async fn is_app_running(data_dir: &DataDir, address: &ListenAddress) -> bool {
    let call = Call { operation: lifecycle::Status::SPEC.name.into(), arguments: ().into(), client: "sctl".into() };
    let reply = control_client(data_dir, address).call(call, Arc::new(|_| {})).await;
    reply.and_then(|reply| reply.output()).is_ok_and(|status: lifecycle::DaemonStatus| status.app)
}

fn control_client(data_dir: &DataDir, address: &ListenAddress) -> Client {
    Client::new(address.clone(), data_dir.token_file(), Interface::Cli)
}

async fn keep_house(hub: Arc<Hub>) {
    let _ = hub.likely_key_storage.set(hub.keys.storage().await);
    hub.changes.announce();
    let mut hours = tokio::time::interval(Duration::from_secs(3600));
    loop {
        hours.tick().await;
        if let Err(cause) = hub.prune_audit().await {
            tracing::error!("old audit rows could not be deleted: {}", cause.message);
        }
    }
}
