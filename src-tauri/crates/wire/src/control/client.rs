use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use futures_util::{SinkExt, StreamExt, future::BoxFuture};
use parking_lot::Mutex;
use sctl_api::{Call, Caller, Code, Interface, Progress, Reply, Result};
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;

use super::{Agent, ConnectError, CurrentTab, FromDaemon, ToDaemon, Visitor, handshake};
use crate::{
    ListenAddress, random_hex,
    socket::{self, MAX_CONTROL_MESSAGE, Socket},
};

/// Calls the daemon. It connects at the first call, and again at the first call after a loss.
pub struct Client {
    address: ListenAddress,
    token_file: PathBuf,
    interface: Interface,
    session: String,
    agent: Agent,
    next_id: AtomicU64,
    connection: tokio::sync::Mutex<Option<Connection>>,
    current: Arc<Mutex<Vec<CurrentTab>>>,
}

#[derive(Clone)]
struct Connection {
    outbox: mpsc::UnboundedSender<Message>,
    calls: Arc<Mutex<HashMap<u64, Awaited>>>,
}

struct Awaited {
    progress: Progress,
    done: oneshot::Sender<Result<Reply>>,
}

impl Client {
    pub fn new(address: ListenAddress, token_file: PathBuf, interface: Interface) -> Self {
        Self {
            address,
            token_file,
            interface,
            session: random_hex::<8>(),
            agent: Agent::of_this_process(interface),
            next_id: AtomicU64::new(1),
            connection: tokio::sync::Mutex::default(),
            current: Arc::default(),
        }
    }

    /// For one of several clients of this process, which hold their tabs apart.
    pub fn for_another_agent(self) -> Self {
        Self { agent: Agent { process: self.agent.process, ..Agent::default() }, ..self }
    }

    /// Connects, unless it is connected. The app lists an MCP client under this label until a call gives another.
    pub async fn connect(&self, client: &str) -> Result<(), ConnectError> {
        self.connection(client).await.map(drop)
    }

    /// Returns once there is no connection.
    pub async fn closed(&self) {
        let connection = self.connection.lock().await.clone();
        if let Some(connection) = connection {
            connection.outbox.closed().await;
        }
    }

    /// Asks the running app to show its window, and returns once it has heard.
    pub async fn show_app(&self) -> Result<(), ConnectError> {
        let connection = self.connection("sctl-app").await?;
        let _ = connection.outbox.send(socket::frame(&ToDaemon::ShowApp));
        self.hang_up().await;
        Ok(())
    }

    /// Returns once the daemon has heard all that was sent.
    pub async fn hang_up(&self) {
        if let Some(connection) = &*self.connection.lock().await {
            let _ = connection.outbox.send(Message::Close(None));
        }
        self.closed().await;
    }

    async fn connection(&self, client: &str) -> Result<Connection, ConnectError> {
        let mut slot = self.connection.lock().await;
        if let Some(connection) = slot.as_ref().filter(|connection| !connection.outbox.is_closed()) {
            return Ok(connection.clone());
        }
        let client = sctl_api::text::label(client, 200);
        let visitor = Visitor {
            interface: self.interface,
            session: self.session.clone(),
            client,
            agent: self.agent.clone(),
            reached_at: String::new(),
        };
        let socket = handshake::connect(&self.address, &self.token_file, visitor).await?;
        let (outbox, queued) = mpsc::unbounded_channel();
        let calls = Arc::default();
        tokio::spawn(pump(socket, queued, Arc::clone(&calls), self.current.clone()));
        Ok(slot.insert(Connection { outbox, calls }).clone())
    }

    async fn make(&self, call: Call, progress: Progress) -> Result<Reply> {
        let connection = self.connection(&call.client).await;
        let connection = connection.map_err(|cause| Code::DaemonUnreachable.error(cause.to_string()))?;
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let message = socket::frame(&ToDaemon::Call { id, call, current: self.current.lock().clone() });
        if message.len() > MAX_CONTROL_MESSAGE {
            return Err(Code::PayloadTooLarge.error("the arguments of one call hold 16 MiB at most; send less"));
        }

        let (done, result) = oneshot::channel();
        connection.calls.lock().insert(id, Awaited { progress, done });
        let _cancel = CancelOnDrop { id, connection: &connection };
        let lost = || {
            Code::DaemonUnreachable.error(
                "sctl stopped during the call, which may already have happened. Start the sctl app or `sctl serve`, \
                 and look at the page before you repeat it",
            )
        };
        connection.outbox.send(message).map_err(|_| lost())?;
        result.await.map_err(|_| lost())?
    }
}

impl Caller for Client {
    fn call(&self, call: Call, progress: Progress) -> BoxFuture<'_, Result<Reply>> {
        Box::pin(self.make(call, progress))
    }
}

struct CancelOnDrop<'a> {
    id: u64,
    connection: &'a Connection,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.connection.calls.lock().remove(&self.id).is_some() {
            let _ = self.connection.outbox.send(socket::frame(&ToDaemon::Cancel { id: self.id }));
        }
    }
}

async fn pump(
    socket: Socket,
    mut queued: mpsc::UnboundedReceiver<Message>,
    calls: Arc<Mutex<HashMap<u64, Awaited>>>,
    current: Arc<Mutex<Vec<CurrentTab>>>,
) {
    let (mut sink, mut frames) = socket.split();
    let write = async {
        while let Some(message) = queued.recv().await
            && sink.send(message).await.is_ok()
        {}
    };
    let read = async {
        while let Ok(message) = socket::receive(&mut frames).await {
            match message {
                FromDaemon::Waiting { id, message } => {
                    let progress = calls.lock().get(&id).map(|call| call.progress.clone());
                    progress.inspect(|progress| progress(&message));
                }
                FromDaemon::Current(tab) => tab.remember_in(&mut current.lock()),
                FromDaemon::Done { id, result } => {
                    if let Some(call) = calls.lock().remove(&id) {
                        let _ = call.done.send(result);
                    }
                }
            }
        }
    };
    tokio::select! {
        () = write => {}
        () = read => {}
    }
    // In this order, a call that starts now either fails to send or is among those cleared.
    queued.close();
    calls.lock().clear();
}
