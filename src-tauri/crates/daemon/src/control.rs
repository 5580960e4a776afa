//! One connection of the command line or of an MCP server.

use std::{collections::HashMap, sync::Arc};

use futures_util::{
    SinkExt, StreamExt,
    future::{AbortHandle, Abortable},
    stream::FuturesUnordered,
};
use sctl_api::{Code, Interface, text};
use sctl_wire::{
    control::{FromDaemon, ToDaemon, Visitor},
    socket::{self, Socket},
};
use tokio::sync::mpsc;

use crate::{
    hub::Hub,
    pipeline::{self, Origin},
};

/// Running calls and unsent replies together. A client that stops reading is no longer read from.
const MAX_BACKLOG: usize = 512;
const MAX_RUNNING: usize = 256;
const MAX_LABEL: usize = 64;

pub async fn serve(hub: &Arc<Hub>, socket: Socket, visitor: Visitor) {
    let (mut sink, mut frames) = socket.split();
    let (outbox, mut queued) = mpsc::unbounded_channel::<FromDaemon>();
    let listed = (visitor.interface == Interface::Mcp).then(|| hub.presence.list(label(&visitor.client)));
    // Polled in the order of arrival, so calls on one tab reach its queue in the order in which they were sent.
    let mut running = FuturesUnordered::new();
    let mut aborts: HashMap<u64, AbortHandle> = HashMap::new();
    let backlog = tokio::sync::Semaphore::new(MAX_BACKLOG);

    let write = async {
        while let Some(message) = queued.recv().await {
            let Ok(()) = sink.send(socket::frame(&message)).await else { return };
            backlog.add_permits(matches!(message, FromDaemon::Done { .. }).into());
        }
    };
    let work = async {
        loop {
            let next = async { (backlog.acquire().await, socket::receive(&mut frames).await) };
            tokio::select! {
                Some((id, result)) = running.next() => {
                    aborts.remove(&id);
                    match result {
                        Ok(result) => drop(outbox.send(FromDaemon::Done { id, result })),
                        Err(_cancelled) => backlog.add_permits(1),
                    }
                }
                (room, message) = next => match (room, message) {
                    (Ok(room), Ok(ToDaemon::Call { id, mut call, current })) => {
                        room.forget();
                        if running.len() >= MAX_RUNNING {
                            let message = format!("{MAX_RUNNING} calls of this client are running; wait for some to end");
                            let _ = outbox.send(FromDaemon::Done { id, result: Err(Code::RateLimited.error(message)) });
                            continue;
                        }
                        call.client = label(&call.client);
                        listed.iter().for_each(|listed| listed.relabel(&call.client));
                        let origin = Origin { visitor: &visitor, current, id, outbox: &outbox };
                        let (abort, registration) = AbortHandle::new_pair();
                        aborts.insert(id, abort);
                        running.push(async move { (id, Abortable::new(pipeline::call(hub, origin, call), registration).await) });
                    }
                    (_, Ok(ToDaemon::Cancel { id })) => aborts.get(&id).into_iter().for_each(AbortHandle::abort),
                    (_, Ok(ToDaemon::ShowApp)) => hub.person.iter().for_each(|person| person.show()),
                    _ => return,
                },
            }
        }
    };
    tokio::select! {
        biased;
        () = work => {}
        () = write => {}
    }
    hub.desk.abandon(&visitor.session);
    hub.restarts.forget(&visitor.session);
}

/// A client's name, fit to show and to store.
pub fn label(name: &str) -> String {
    match name.trim() {
        "" => "unnamed client".into(),
        // The audit log uses this name for the person.
        "you" => "you (a client)".into(),
        name => text::label(name, MAX_LABEL),
    }
}
