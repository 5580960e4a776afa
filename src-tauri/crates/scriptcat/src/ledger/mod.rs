//! One ScriptCat's sockets and unanswered calls, as a state machine that is handed the time.
//!
//! When its service worker restarts, ScriptCat swaps its socket: pending approvals live on, and are answered on the new
//! one. When a socket is lost, it voids them in silence and dials again 2 s later. Only that delay tells the two apart.

#[cfg(test)]
mod tests;

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use sctl_api::{Code, Error, Result, ops::scripts::Fields};
use tokio::sync::{mpsc::UnboundedSender, oneshot};
use tokio_tungstenite::tungstenite::Message;

use crate::frames;

/// A socket that opens this soon after another has closed is its successor.
const SWAP_TIME: Duration = Duration::from_millis(1500);
/// How long a ScriptCat without a socket still counts as online.
pub const RETURN_TIME: Duration = Duration::from_secs(5);
/// By then ScriptCat refuses the approval itself.
const CANCEL_MEMORY: Duration = Duration::from_secs(600);
const MAX_ABANDONED: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// Neither asks nor changes anything, so it is sent again when its socket goes.
    Lookup,
    Once,
    /// Downloads before it asks, and a cancel that arrives meanwhile is lost.
    Download,
}

pub struct Call {
    pub id: String,
    pub frame: Message,
    pub nature: Nature,
    /// What it changes, if anything.
    pub change: Option<String>,
    pub done: oneshot::Sender<Result<Fields>>,
}

#[derive(Default)]
pub struct Ledger {
    /// Oldest first. Calls go to the last.
    lines: Vec<Line>,
    opened: u64,
    /// When the last socket closed, while ScriptCat may yet return.
    away_since: Option<Instant>,
    calls: Vec<(Call, Place)>,
    abandoned: VecDeque<Abandoned>,
}

/// A socket. Dropping it closes that.
struct Line {
    serial: u64,
    outbox: UnboundedSender<Message>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Unsent,
    On(u64),
    /// Its socket closed at this time, and none has taken over.
    Adrift(Instant),
}

/// A call that was sent and given up, and that the person might still approve.
struct Abandoned {
    id: String,
    at: Instant,
    change: Option<String>,
}

impl Ledger {
    pub fn is_online(&self) -> bool {
        !self.lines.is_empty() || self.away_since.is_some()
    }

    /// Takes on a socket that was dialled at `opened`, keeps the newest `room` of them, and gives its serial.
    pub fn attach(&mut self, outbox: UnboundedSender<Message>, opened: Instant, room: usize) -> u64 {
        self.opened += 1;
        let line = Line { serial: self.opened, outbox };
        self.abandoned.retain(|abandoned| opened < abandoned.at + CANCEL_MEMORY);
        self.abandoned.iter().for_each(|abandoned| line.send(frames::cancel(&abandoned.id)));
        for (call, place) in &mut self.calls {
            match *place {
                _ if *place == Place::Unsent || call.nature == Nature::Lookup => *place = line.carry(call),
                Place::Adrift(since) if opened < since + SWAP_TIME => *place = Place::On(line.serial),
                Place::Unsent | Place::Adrift(_) | Place::On(_) => {}
            }
        }
        self.away_since = None;
        self.lines.push(line);
        while self.lines.len() > room {
            self.detach(self.lines[0].serial, opened);
        }
        self.opened
    }

    /// A socket has ended. Call [`Self::expire`] after [`RETURN_TIME`], or at once if ScriptCat said goodbye.
    /// False if the ledger had let go of it already.
    pub fn detach(&mut self, serial: u64, now: Instant) -> bool {
        if self.lines.extract_if(.., |line| line.serial == serial).count() == 0 {
            return false;
        }
        let newest = self.lines.last();
        for (call, place) in self.calls.iter_mut().filter(|(_, place)| *place == Place::On(serial)) {
            *place = match newest {
                Some(line) if call.nature == Nature::Lookup => line.carry(call),
                None if call.nature == Nature::Lookup => Place::Unsent,
                Some(line) if line.serial > serial => Place::On(line.serial),
                Some(_) | None => Place::Adrift(now),
            };
        }
        self.away_since = newest.is_none().then_some(now);
        true
    }

    /// Gives up on the socket that ended at `ended`.
    pub fn expire(&mut self, ended: Instant, now: Instant) {
        let offline = self.away_since.take_if(|since| *since <= ended).is_some();
        self.fail(now, |place| offline || matches!(place, Place::Adrift(since) if since <= ended));
    }

    /// Ends every call, and then every socket.
    pub fn close(&mut self, now: Instant) {
        self.fail(now, |_| true);
        self.lines.clear();
        self.away_since = None;
    }

    pub fn begin(&mut self, call: Call) {
        if !self.is_online() {
            return drop(call.done.send(Err(unsent())));
        }
        let place = self.lines.last().map_or(Place::Unsent, |line| line.carry(&call));
        self.calls.push((call, place));
    }

    /// Only the first response to a call counts. Gives the change, if it was made although its call was given up.
    pub fn answer(&mut self, id: &str, outcome: Result<Fields>) -> Option<String> {
        if let Some((call, _)) = self.take(id) {
            let _ = call.done.send(outcome);
            return None;
        }
        let index = self.abandoned.iter().position(|abandoned| abandoned.id == id)?;
        self.abandoned.remove(index)?.change.filter(|_| outcome.is_ok())
    }

    /// The caller has left.
    pub fn abandon(&mut self, id: &str, now: Instant) {
        if let Some((mut call, place)) = self.take(id) {
            self.cancel(&mut call, place, now);
        }
    }

    pub fn is_abandoned(&self, id: &str) -> bool {
        self.abandoned.iter().any(|abandoned| abandoned.id == id)
    }

    /// A second copy of ScriptCat, in an incognito window, may share the key, so every socket hears a cancel.
    pub fn send_cancel(&self, id: &str) {
        self.lines.iter().for_each(|line| line.send(frames::cancel(id)));
    }

    pub fn send(&self, serial: u64, frame: Message) {
        if let Some(line) = self.lines.iter().find(|line| line.serial == serial) {
            line.send(frame);
        }
    }

    fn take(&mut self, id: &str) -> Option<(Call, Place)> {
        Some(self.calls.remove(self.calls.iter().position(|(call, _)| call.id == id)?))
    }

    fn cancel(&mut self, call: &mut Call, place: Place, now: Instant) {
        if place == Place::Unsent || call.nature == Nature::Lookup {
            return;
        }
        self.send_cancel(&call.id);
        if self.abandoned.len() == MAX_ABANDONED {
            self.abandoned.pop_front();
        }
        self.abandoned.push_back(Abandoned { id: call.id.clone(), at: now, change: call.change.take() });
    }

    fn fail(&mut self, now: Instant, is_lost: impl Fn(Place) -> bool) {
        let lost: Vec<_> = self.calls.extract_if(.., |(_, place)| is_lost(*place)).collect();
        for (mut call, place) in lost {
            self.cancel(&mut call, place, now);
            let _ = call.done.send(Err(if place == Place::Unsent { unsent() } else { unanswered() }));
        }
    }
}

impl Line {
    fn send(&self, frame: Message) {
        let _ = self.outbox.send(frame);
    }

    fn carry(&self, call: &Call) -> Place {
        self.send(call.frame.clone());
        Place::On(self.serial)
    }
}

fn unsent() -> Error {
    Code::ScriptcatOffline.error("ScriptCat went offline. Check that its browser runs and that External Access is on")
}

fn unanswered() -> Error {
    Code::OperationExpired.error(
        "ScriptCat disconnected before it answered, so the request is cancelled. Check that it had not just been done",
    )
}
