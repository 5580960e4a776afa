//! One paired ScriptCat: it runs the ledger on real sockets and a real clock.

use std::{
    env,
    sync::{Arc, LazyLock},
    time::{Duration, Instant, SystemTime},
};

use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use sctl_api::{Code, Result, ops::scripts::Fields};
use sctl_wire::{
    random_hex,
    socket::{self, CLOSE_GOING_AWAY, Socket, SocketError},
};
use serde_json::Value;
use tokio::{
    sync::{OwnedMutexGuard, mpsc, oneshot},
    time::{sleep, timeout},
};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes, protocol::CloseFrame};

use crate::{
    frames::{self, Incoming},
    ledger::{Call, Ledger, Nature, RETURN_TIME},
    turns::Turns,
};

const APPROVAL_TIME: Duration = Duration::from_secs(300);
/// Three pings.
const SILENCE_LIMIT: Duration = Duration::from_secs(65);
/// For answers that are under way on a socket that sctl closes.
const LINGER_TIME: Duration = Duration::from_secs(1);
const CANCEL_INTERVAL: Duration = Duration::from_secs(1);
/// ScriptCat loses a cancel that arrives while it still prepares its question.
const CANCEL_REPEATS: u64 = 3;

/// How long the person has. ScriptCat refuses a later approval, and tells nobody. Tests can shorten it.
pub fn approval_time() -> Duration {
    static TIME: LazyLock<Duration> = LazyLock::new(|| {
        let shorter = env::var("SCTL_TEST_SCRIPTCAT_WAIT_MS").ok().and_then(|millis| millis.parse().ok());
        shorter.map_or(APPROVAL_TIME, Duration::from_millis).clamp(Duration::from_secs(1), APPROVAL_TIME)
    });
    *TIME
}

pub enum Event {
    CameOnline,
    WentOffline,
    /// ScriptCat made this change after its call had been given up.
    LateChange(String),
}

/// An authenticated socket.
pub struct Greeting {
    pub socket: Socket,
    pub opened: Instant,
    pub methods: Vec<String>,
    /// Answers that overtook the end of the handshake.
    pub early: Vec<Utf8Bytes>,
}

pub struct Request<'a> {
    pub method: &'a str,
    /// For ScriptCat's own log.
    pub client: &'a str,
    /// An object that passes ScriptCat's schema, once its nulls are left out.
    pub input: Value,
    pub nature: Nature,
    /// What it changes, for [`Event::LateChange`].
    pub change: Option<String>,
}

pub struct Peer {
    /// How many sockets may be open at once.
    room: usize,
    state: Mutex<State>,
    turns: Turns,
    on_event: Box<dyn Fn(Event) + Send + Sync>,
}

#[derive(Default)]
struct State {
    ledger: Ledger,
    methods: Vec<String>,
    online_since: Option<SystemTime>,
    closed: bool,
}

impl Peer {
    pub fn new(room: usize, on_event: impl Fn(Event) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { room, state: Mutex::default(), turns: Turns::default(), on_event: Box::new(on_event) })
    }

    /// A swap of sockets does not change it.
    pub fn online_since(&self) -> Option<SystemTime> {
        self.state.lock().online_since
    }

    /// Ends its calls and sockets for good.
    pub fn close(&self) {
        self.change(|state| {
            state.closed = true;
            state.ledger.close(Instant::now());
        });
    }

    /// Waits until no earlier caller holds this key. ScriptCat fails an approved change if another got in first.
    pub async fn turn(&self, key: &str) -> OwnedMutexGuard<()> {
        self.turns.take(key).await
    }

    /// It has no deadline. Dropping the future cancels the call.
    pub async fn call(self: &Arc<Self>, request: Request<'_>) -> Result<Fields> {
        let Request { method, client, input, nature, change } = request;
        if !self.state.lock().methods.iter().any(|known| known == method) {
            return Err(Code::MethodNotFound.error(format!("this ScriptCat has no {method}; upgrade ScriptCat")));
        }
        // Random, since ScriptCat remembers IDs for longer than the daemon runs.
        let id = random_hex::<16>();
        let (done, outcome) = oneshot::channel();
        let call = Call { frame: frames::call(&id, method, client, input), id: id.clone(), nature, change, done };
        self.state.lock().ledger.begin(call);
        let _abandon = AbandonOnDrop { peer: self, id, nature };
        outcome.await.map_err(sctl_api::Error::internal)?
    }

    /// Returns once the socket has ended, and ScriptCat has had its time to return.
    pub async fn serve(&self, Greeting { socket, opened, methods, early }: Greeting) {
        let (outbox, queued) = mpsc::unbounded_channel();
        let serial = self.change(|state| {
            state.methods = methods;
            (!state.closed).then(|| state.ledger.attach(outbox, opened, self.room))
        });
        let Some(serial) = serial else { return socket::close(socket, CLOSE_GOING_AWAY, "").await };
        let said_goodbye =
            early.iter().any(|text| self.receive(serial, text)) || self.converse(serial, socket, queued).await;

        let ended = Instant::now();
        if !self.change(|state| state.ledger.detach(serial, ended)) {
            return;
        }
        if !said_goodbye {
            sleep(RETURN_TIME).await;
        }
        self.change(|state| state.ledger.expire(ended, Instant::now()));
    }

    /// True if ScriptCat, or its browser, said that it is leaving.
    async fn converse(&self, serial: u64, socket: Socket, mut queued: mpsc::UnboundedReceiver<Message>) -> bool {
        let (mut sink, mut incoming) = socket.split();
        let write = async {
            while let Some(frame) = queued.recv().await
                && sink.send(frame).await.is_ok()
            {}
            let _ =
                sink.send(Message::Close(Some(CloseFrame { code: CLOSE_GOING_AWAY.into(), reason: "".into() }))).await;
            sleep(LINGER_TIME).await;
        };
        let read = async {
            loop {
                match timeout(SILENCE_LIMIT, socket::next_text(&mut incoming)).await {
                    Ok(Ok(text)) if self.receive(serial, &text) => return true,
                    Ok(Ok(_)) => {}
                    Ok(Err(SocketError::Closed(code))) => return code == Some(CLOSE_GOING_AWAY),
                    Ok(Err(_)) | Err(_) => return false,
                }
            }
        };
        let said_goodbye = tokio::select! {
            said_goodbye = read => said_goodbye,
            () = write => false,
            () = self.keep_awake(serial) => false,
        };
        let _ = timeout(LINGER_TIME, sink.close()).await;
        said_goodbye
    }

    /// A ping is answered without ScriptCat's service worker. A cancel reaches it, and so keeps it from being stopped,
    /// after which it would swap the socket under the next request.
    async fn keep_awake(&self, serial: u64) {
        loop {
            // 20 s, against Chrome's 30.
            sleep(approval_time() / 15).await;
            for frame in [frames::cancel(&random_hex::<16>()), frames::ping(&random_hex::<16>())] {
                self.state.lock().ledger.send(serial, frame);
            }
        }
    }

    /// True for ScriptCat's goodbye.
    fn receive(&self, serial: u64, text: &str) -> bool {
        match frames::parse(text) {
            Some(Incoming::Response { id, outcome }) => {
                let late = self.state.lock().ledger.answer(&id, outcome);
                late.map(Event::LateChange).into_iter().for_each(&self.on_event);
            }
            Some(Incoming::Request(answer)) => self.state.lock().ledger.send(serial, answer),
            Some(Incoming::Shutdown) => return true,
            None => {}
        }
        false
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        let online = state.ledger.is_online();
        if online != state.online_since.is_some() {
            state.online_since = online.then(SystemTime::now);
            drop(state);
            (self.on_event)(if online { Event::CameOnline } else { Event::WentOffline });
        }
        result
    }
}

struct AbandonOnDrop<'a> {
    peer: &'a Arc<Peer>,
    id: String,
    nature: Nature,
}

impl Drop for AbandonOnDrop<'_> {
    fn drop(&mut self) {
        let ledger = &mut self.peer.state.lock().ledger;
        ledger.abandon(&self.id, Instant::now());
        let Some(runtime) = tokio::runtime::Handle::try_current().ok().filter(|_| ledger.is_abandoned(&self.id)) else {
            return;
        };
        let (peer, id) = (self.peer.clone(), std::mem::take(&mut self.id));
        let repeats = if self.nature == Nature::Download { APPROVAL_TIME.as_secs() } else { CANCEL_REPEATS };
        runtime.spawn(async move {
            for _ in 0..repeats {
                sleep(CANCEL_INTERVAL).await;
                let ledger = &peer.state.lock().ledger;
                if !ledger.is_abandoned(&id) {
                    return;
                }
                ledger.send_cancel(&id);
            }
        });
    }
}
