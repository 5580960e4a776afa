//! The daemon's core inside another process: the same pipeline, with no listener, no pairing and nobody to ask.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sctl_api::{Call, Caller, Interface, Progress, Reply, Result, state::Policy};
use sctl_browser::managed::Launch;
use sctl_store::{DataDir, private};
use sctl_wire::{
    Key, ListenAddress,
    control::{Agent, CurrentTab, FromDaemon, Visitor},
};
use tokio::{sync::mpsc, task::JoinSet};

use crate::{
    StartError, control,
    desk::Desk,
    hub::Hub,
    pipeline::{self, Origin},
    settings::{RETENTION_DAYS, Settings},
    start,
};

/// Nothing tells this process that the person has changed a rule, or paused agents, in the app.
const FOLLOW_EVERY: Duration = Duration::from_millis(500);

pub struct Core {
    hub: Arc<Hub>,
    _tasks: JoinSet<()>,
}

/// One client of a [`Core`]. It has a managed browser of its own, which is launched at the first call that needs one.
pub struct Guest {
    hub: Arc<Hub>,
    visitor: Visitor,
    current: Mutex<Vec<CurrentTab>>,
}

impl Core {
    pub async fn start(data_dir: DataDir, launch: Launch) -> Result<Self, StartError> {
        private::create_dir(data_dir.path())
            .map_err(|cause| StartError::DataDir { path: data_dir.path().into(), cause })?;
        let (address, policy) = (ListenAddress::default(), Some(Policy::Guarded));
        let hub =
            Arc::new(start::load(data_dir, address, Key::generate(), policy, None, Desk::standalone(launch)).await?);
        hub.trust.follow(&hub.store).await?;
        if let Some(days) = Settings::load(&hub.store).await?.get::<u32>(RETENTION_DAYS) {
            hub.settings.set(RETENTION_DAYS, days).await?;
        }
        let mut tasks = JoinSet::new();
        tasks.spawn(follow_the_person(hub.clone()));
        Ok(Self { hub, _tasks: tasks })
    }

    pub fn guest(&self) -> Arc<Guest> {
        let visitor = Visitor {
            interface: Interface::Mcp,
            session: sctl_wire::random_hex::<8>(),
            client: String::new(),
            agent: Agent::default(),
            reached_at: Default::default(),
        };
        Arc::new(Guest { hub: self.hub.clone(), visitor, current: Mutex::default() })
    }

    /// Closes every guest's browser, and writes the rest of the audit log.
    pub async fn stop(&self) {
        let ((), reserved) = tokio::join!(self.hub.desk.close_all(), self.hub.refs.reserve(0));
        if let Err(cause) = reserved.and(self.hub.store.flush().await) {
            tracing::error!("{cause}");
        }
    }
}

impl Guest {
    /// Closes its browser.
    pub async fn leave(&self) {
        self.hub.desk.leave(&self.visitor.session).await;
    }

    async fn make(&self, mut call: Call, progress: Progress) -> Result<Reply> {
        call.client = control::label(&call.client);
        let (outbox, mut heard) = mpsc::unbounded_channel();
        let origin = Origin { visitor: &self.visitor, current: self.current.lock().clone(), id: 0, outbox: &outbox };
        let hear = |message| match message {
            FromDaemon::Current(tab) => tab.remember_in(&mut self.current.lock()),
            FromDaemon::Waiting { message, .. } => progress(&message),
            _ => {}
        };
        let mut work = std::pin::pin!(pipeline::call(&self.hub, origin, call));
        loop {
            tokio::select! {
                Some(message) = heard.recv() => hear(message),
                result = &mut work => {
                    std::iter::from_fn(|| heard.try_recv().ok()).for_each(hear);
                    return result;
                }
            }
        }
    }
}

impl Caller for Guest {
    fn call(&self, call: Call, progress: Progress) -> BoxFuture<'_, Result<Reply>> {
        Box::pin(self.make(call, progress))
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.hub.desk.abandon(&self.visitor.session);
    }
}

async fn follow_the_person(hub: Arc<Hub>) {
    if let Err(cause) = hub.prune_audit().await {
        tracing::error!("{cause}");
    }
    loop {
        tokio::time::sleep(FOLLOW_EVERY).await;
        if let Err(cause) = hub.trust.follow(&hub.store).await {
            tracing::error!("{cause}");
        }
    }
}
