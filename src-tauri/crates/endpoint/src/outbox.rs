//! What waits to be written to the client, in the browser's order.

use futures_util::{Sink, SinkExt};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::CancellationToken;

use crate::message::{self, MAX_MESSAGE, Outcome, ReplyTo};

const MAX_EVENTS_BEHIND: usize = 4096;
const MAX_BYTES_BEHIND: usize = 256 * 1024 * 1024;

#[derive(Default)]
pub struct Outbox {
    queue: Mutex<Queue>,
    has_more: Notify,
    /// The client has stopped reading, or reads too slowly.
    pub overflowed: CancellationToken,
}

#[derive(Default)]
struct Queue {
    messages: Vec<String>,
    events: usize,
    bytes: usize,
    /// The socket takes no more. Until then a long queue is the daemon's own doing, and not held against the client.
    stalled: bool,
}

impl Outbox {
    pub fn reply(&self, to: &ReplyTo, outcome: Outcome<impl Serialize>) {
        match outcome {
            Ok(result) => self.pass_reply(to, Ok(&message::raw(&result))),
            Err(fault) => self.pass_reply(to, Err(fault)),
        }
    }

    pub fn pass_reply(&self, to: &ReplyTo, outcome: Outcome<&RawValue>) {
        self.push(message::reply(to, outcome), 0);
    }

    pub fn event(&self, session: Option<&str>, method: &str, params: impl Serialize) {
        self.pass_event(session, method, &message::raw(&params));
    }

    pub fn pass_event(&self, session: Option<&str>, method: &str, params: &RawValue) {
        if params.get().len() <= MAX_MESSAGE {
            self.push(message::event(session, method, params), 1);
        }
    }

    fn push(&self, message: String, events: usize) {
        let mut queue = self.queue.lock();
        queue.events += events;
        queue.bytes += message.len();
        if (queue.stalled && queue.events > MAX_EVENTS_BEHIND) || queue.bytes > MAX_BYTES_BEHIND {
            return self.overflowed.cancel();
        }
        queue.messages.push(message);
        self.has_more.notify_one();
    }

    /// Ends when the socket fails.
    pub async fn keep_writing(&self, sink: &mut (impl Sink<Message> + Unpin)) {
        while self.write(sink).await {
            self.has_more.notified().await;
        }
    }

    /// Writes what is waiting, in as few packets as can be.
    pub async fn write(&self, sink: &mut (impl Sink<Message> + Unpin)) -> bool {
        let messages = std::mem::take(&mut *self.queue.lock()).messages;
        let mut messages = futures_util::stream::iter(messages.into_iter().map(|text| Ok(Message::text(text))));
        let mut sent = tokio::task::unconstrained(sink.send_all(&mut messages));
        std::future::poll_fn(|context| {
            let progress = std::pin::Pin::new(&mut sent).poll(context);
            self.queue.lock().stalled = progress.is_pending();
            progress.map(|sent| sent.is_ok())
        })
        .await
    }
}
