//! The requests of a tab, kept in step with Chrome's Network events.

pub mod body;
mod events;
mod exchange;
#[cfg(test)]
mod tests;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use sctl_api::ops::debug::{RequestState, ResourceType};

use self::exchange::Side;
pub use self::{events::Event, exchange::Exchange};
use super::{origin::Origin, ring::Ring};

/// The bounds on wire headers that wait for their request, which may never be reported.
const MAX_EARLY: usize = 500;
const MAX_EARLY_BYTES: usize = 4 * 1024 * 1024;

#[derive(Default)]
pub struct Requests {
    pub ring: Ring<Exchange>,
    /// The newest hop of each of Chrome's request IDs. One request can begin in one session and end in another.
    latest: HashMap<String, u64>,
    early: VecDeque<Wire>,
    early_bytes: usize,
}

/// Headers as they crossed the wire. They come in events of their own, before or after those of their hop.
struct Wire {
    request: String,
    side: Side,
    headers: String,
}

impl Requests {
    /// Whether events of this name matter. Most of a busy page's do not, and are never parsed.
    pub fn follows(name: &str) -> bool {
        !matches!(name, "dataReceived" | "webSocketFrameSent" | "webSocketFrameReceived" | "eventSourceMessageReceived")
    }

    pub fn find(&self, request: &str) -> Option<&Exchange> {
        self.ring.get(*self.latest.get(request)?)
    }

    /// `make` gives a new request, with what only the tab knows of it.
    pub fn apply(&mut self, name: &str, session: Option<&str>, event: Event, make: impl FnOnce(&Event) -> Exchange) {
        let side = match name {
            "requestWillBeSentExtraInfo" => Side::Request,
            "responseReceivedExtraInfo" => Side::Response,
            // A worker's script is loaded by no document, and ends in the worker.
            "requestWillBeSent" if event.loader_id.is_empty() && event.frame_id.is_some() => return,
            "requestWillBeSent" | "webSocketCreated" => return self.begin(make(&event), event),
            _ => {
                if let Some(id) = self.latest.get(&event.request_id) {
                    self.ring.update(*id, |exchange| exchange.advance(name, session, event));
                }
                return;
            }
        };
        let headers = event.headers.map(|headers| headers.get().into()).unwrap_or_default();
        self.place(Wire { request: event.request_id, side, headers });
    }

    pub fn clear(&mut self) {
        self.ring.clear();
        *self = Self { ring: std::mem::take(&mut self.ring), ..Self::default() };
    }

    fn begin(&mut self, mut exchange: Exchange, mut event: Event) {
        let previous = self.latest.get(&event.request_id).copied();
        if let (Some(id), Some(response)) = (previous, event.redirect_response.take()) {
            let origin: Option<Arc<Origin>> = self.ring.update(id, |hop| {
                hop.respond(response, event.redirect_has_extra_info);
                hop.end(RequestState::Redirected, event.timestamp);
                // What was taken for this hop's is the next one's.
                if !hop.on_wire {
                    exchange.wire = std::mem::take(&mut hop.wire);
                }
                hop.origin.clone()
            });
            exchange.origin = origin.unwrap_or(exchange.origin);
            exchange.record.redirected_from = Some(id);
        } else if self.find(&event.request_id).is_some_and(|known| known.record.r#type == ResourceType::Document) {
            // Announced by the browser, and again by the process that got the document.
            return;
        }

        let id = self.ring.push(exchange);
        self.latest.insert(event.request_id.clone(), id);
        if self.latest.len() > 2 * self.ring.counts().records {
            self.latest.retain(|_, id| self.ring.get(*id).is_some());
        }
        if self.early.iter().any(|wire| wire.request == event.request_id) {
            let (due, others) = self.early.drain(..).partition(|wire| wire.request == event.request_id);
            self.early = others;
            for wire in due {
                self.early_bytes -= wire.headers.len();
                self.place(wire);
            }
        }
    }

    /// Hops cross the wire in order, so headers belong to the first one that still lacks them.
    fn place(&mut self, wire: Wire) {
        let newest = self.latest.get(&wire.request).copied();
        let hops = std::iter::successors(newest, |id| self.ring.get(*id)?.record.redirected_from);
        let lacks = |hop: &Exchange| hop.on_wire && hop.wire[wire.side as usize].is_none();
        if let Some(id) = hops.filter(|id| self.ring.get(*id).is_some_and(lacks)).last() {
            self.ring.update(id, |hop| hop.wire[wire.side as usize] = Some(wire.headers));
            return;
        }
        self.early_bytes += wire.headers.len();
        self.early.push_back(wire);
        while (self.early.len() > MAX_EARLY || self.early_bytes > MAX_EARLY_BYTES)
            && let Some(oldest) = self.early.pop_front()
        {
            self.early_bytes -= oldest.headers.len();
        }
    }
}
