//! The client's socket, from its first message to its close code.

use std::{pin::pin, time::Duration};

use futures_util::{
    SinkExt, Stream, StreamExt,
    future::{maybe_done, poll_immediate},
};
use sctl_wire::socket::{self, CLOSE_GOING_AWAY, CLOSE_TRY_LATER, Socket, SocketError};
use serde_json::json;
use tokio::{
    sync::mpsc,
    time::{MissedTickBehavior, timeout},
};
use tokio_tungstenite::tungstenite::{self, Message, Utf8Bytes, protocol::CloseFrame};

use crate::{
    Bridge,
    message::{Command, Fault, Unfit},
    root,
};

/// How many commands are read ahead of one that waits for the person. Reading on is how a client's leaving is noticed.
const READ_AHEAD: usize = 64;
/// A client that has fallen behind must first read all that came before.
const GOODBYE_WITHIN: Duration = Duration::from_secs(30);

/// A close code and its reason.
type Parting = (u16, &'static str);

const LEFT: Parting = (1000, "");
const NOT_CDP: Parting = (1003, "a message was not a CDP request");

impl Bridge {
    /// Serves the client until it leaves or `dropped` gives a reason to drop it, and ends the bridge. A client
    /// that leaves by itself hears of the end only after `freed`, so that it can connect again at once.
    pub async fn serve(&self, socket: Socket, dropped: impl Future<Output = &'static str>, freed: impl FnOnce()) {
        let outbox = self.lock().outbox.clone();
        let (mut sink, mut frames) = socket.split();
        let (inbox, unread) = mpsc::channel(READ_AHEAD);
        let (code, reason) = tokio::select! {
            biased;
            reason = dropped => (CLOSE_GOING_AWAY, reason),
            () = outbox.overflowed.cancelled() => (CLOSE_TRY_LATER, "the client fell too far behind the browser's events"),
            parting = self.obey(unread) => parting,
            parting = read(&mut frames, inbox) => parting,
            () = outbox.keep_writing(&mut sink) => LEFT,
            () = self.keep_time() => LEFT,
        };
        self.end().await;
        let mut goodbye = pin!(maybe_done(timeout(GOODBYE_WITHIN, async {
            outbox.write(&mut sink).await;
            // If the client has closed first, flushing sends the answer to that.
            let _ = sink.send(Message::Close(Some(CloseFrame { code: code.into(), reason: reason.into() }))).await;
            let _ = sink.flush().await;
            // Closing with input unread would reset the connection, and the close code could be lost.
            while let Some(Ok(_)) = frames.next().await {}
        })));
        if code == CLOSE_GOING_AWAY {
            // A daemon that is stopping waits only for `freed`.
            poll_immediate(&mut goodbye).await;
        }
        freed();
        goodbye.await;
    }

    async fn obey(&self, mut unread: mpsc::Receiver<Utf8Bytes>) -> Parting {
        let outbox = self.lock().outbox.clone();
        while let Some(text) = unread.recv().await {
            let command = match Command::parse(&text) {
                Ok(command) => command,
                Err(Unfit::NoRequest) => return NOT_CDP,
                Err(Unfit::Refused(to, fault)) => {
                    outbox.pass_reply(&to, Err(fault));
                    continue;
                }
            };
            let to = command.to.clone();
            let session = {
                let mut state = self.lock();
                state.activity.count(&command.method);
                to.session.as_ref().map(|id| state.sessions.get(id).map(|session| session.tab))
            };
            let started = match session {
                Some(None) => Err(Fault::no_session()),
                _ if command.method == "Browser.close" => {
                    outbox.reply(&to, Ok(json!({})));
                    return LEFT;
                }
                tab => match tab.flatten().flatten() {
                    tab if root::is_for_browser(&command, tab.is_some()) => self.play_browser(command, tab),
                    tab => self.forward(command, tab).await,
                },
            };
            if let Err(fault) = started {
                outbox.pass_reply(&to, Err(fault));
            }
        }
        LEFT
    }

    async fn keep_time(&self) {
        let mut seconds = tokio::time::interval(Duration::from_secs(1));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            seconds.tick().await;
            let state = &mut *self.lock();
            state.rest_idle_tabs();
            if state.activity.tick() {
                state.warden.changed();
            }
        }
    }
}

async fn read(
    frames: &mut (impl Stream<Item = Result<Message, tungstenite::Error>> + Unpin),
    inbox: mpsc::Sender<Utf8Bytes>,
) -> Parting {
    loop {
        let parting = match socket::next_text(frames).await {
            Ok(text) => match inbox.send(text).await {
                Ok(()) => continue,
                Err(_) => LEFT,
            },
            Err(SocketError::Malformed) => NOT_CDP,
            Err(SocketError::Broken(tungstenite::Error::Capacity(_))) => (1009, "a command may have 4 MiB at most"),
            Err(SocketError::Closed(_) | SocketError::Broken(_)) => LEFT,
        };
        // What the client said before it left is still carried out.
        tokio::task::yield_now().await;
        return parting;
    }
}
