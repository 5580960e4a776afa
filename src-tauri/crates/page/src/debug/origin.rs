//! Which documents a record came from. Records outlast their page, so each is judged by these when it is read.

use std::{collections::HashMap, iter::successors, sync::Arc};

use sctl_api::{FrameUse, Gate, Location};
use serde::Deserialize;
use url::Url;

use super::short_url;
use crate::tab::state::State;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub page: Location,
    /// The iframe and those that it lies in, innermost first.
    pub frames: Vec<Location>,
    /// Where Chrome names no frame: the others that it may have come from.
    suspects: Vec<Location>,
    /// The iframe's URL, if it is not of the page's origin.
    pub frame_url: Option<String>,
}

impl Origin {
    pub fn weight(&self) -> usize {
        let locations = self.frames.iter().chain(&self.suspects).chain([&self.page]);
        locations.map(|at| size_of::<Location>() + at.url.len() + at.maker.as_ref().map_or(0, String::len)).sum()
    }

    /// Whether a record from here, which names these URLs, may be shown.
    pub fn shows<'a>(&self, gate: &dyn Gate, urls: impl IntoIterator<Item = &'a str>) -> bool {
        let visible = |at: &Location| gate.frame(&self.page, at, FrameUse::See).is_ok();
        gate.shows(&self.page)
            && self.frames.iter().chain(&self.suspects).all(visible)
            && urls.into_iter().all(|url| visible(&location_of(url)))
    }
}

/// A WebSocket belongs to the site that its handshake goes to.
pub fn location_of(url: &str) -> Location {
    match url.strip_prefix("ws").filter(|rest| rest.starts_with("://") || rest.starts_with("s://")) {
        Some(rest) => Location::at(format!("http{rest}")),
        None => Location::at(url),
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Sender {
    Frame(String),
    /// Some frame of this session.
    Session(Option<String>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    id: i64,
    origin: String,
    aux_data: ContextKind,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextKind {
    frame_id: String,
    is_default: bool,
}

#[derive(Default)]
pub struct Origins {
    /// The pages' own worlds, by session and number. Extensions' and ours are left out, and so is what they log.
    contexts: HashMap<(Option<String>, i64), Context>,
    /// Shared by all records until a frame changes.
    known: HashMap<Sender, Arc<Origin>>,
    /// Where the main frame's latest navigation leads.
    pub heading: Option<String>,
    /// The same, from when the last page has gone until the next is announced. A page from the back/forward cache
    /// runs in that time.
    pub arriving: Option<String>,
}

impl Origins {
    pub fn context_created(&mut self, session: Option<&str>, context: Context) {
        if context.aux_data.is_default {
            // A frame has one such world at a time, whether or not the end of the last was reported.
            self.contexts.retain(|_, other| other.aux_data.frame_id != context.aux_data.frame_id);
            self.contexts.insert((session.map(Into::into), context.id), context);
            self.frames_changed();
        }
    }

    pub fn context_destroyed(&mut self, session: Option<&str>, id: i64) {
        self.contexts.remove(&(session.map(Into::into), id));
    }

    pub fn session_cleared(&mut self, session: Option<&str>) {
        self.contexts.retain(|(other, _), _| other.as_deref() != session);
        self.frames_changed();
    }

    pub fn frames_changed(&mut self) {
        self.known.clear();
    }

    pub fn sender(&self, session: Option<&str>, context: i64) -> Option<Sender> {
        Some(Sender::Frame(self.contexts.get(&(session.map(Into::into), context))?.aux_data.frame_id.clone()))
    }

    pub fn of(&mut self, state: &State, sender: Sender) -> Arc<Origin> {
        if let Some(origin) = self.known.get(&sender) {
            return origin.clone();
        }
        let origin = Arc::new(self.work_out(state, &sender));
        self.known.insert(sender, origin.clone());
        origin
    }

    /// Asks nothing of the page, which a dialog or a breakpoint may have stopped. The origin of the frame's world tells
    /// who made an `about:` document, and whose a document is that has not been announced yet.
    pub fn locate(&self, state: &State, frame: &str) -> Location {
        let arriving = self.arriving.as_ref().filter(|_| frame == state.main);
        let mut location = arriving.map_or_else(|| state.location(frame), Location::at);
        let context = self.contexts.values().find(|context| context.aux_data.frame_id == frame);
        match context.map(|context| &context.origin).filter(|origin| Url::parse(origin).is_ok()) {
            Some(origin) if location.url.starts_with("about:") => location.maker = Some(origin.clone()),
            Some(origin) if origin.starts_with("http") && web_origin(&location) != *origin => {
                location = Location::at(origin)
            }
            _ => {}
        }
        Location { url: short_url(location.url), maker: location.maker.map(short_url) }
    }

    fn work_out(&self, state: &State, sender: &Sender) -> Origin {
        let parent = |id: &String| state.frames.get(id)?.parent.as_ref();
        let (frame, mut suspects) = match sender {
            Sender::Frame(id) if state.frames.contains_key(id) => (Some(id), Vec::new()),
            Sender::Frame(id) => (Some(id), state.frames.keys().collect()),
            Sender::Session(session) => {
                let is_in = |id: &String| state.frames.get(id).is_some_and(|frame| frame.session == *session);
                let frames: Vec<_> = state.frames.keys().filter(|id| is_in(id)).collect();
                (frames.iter().copied().find(|id| !parent(id).is_some_and(is_in)), frames)
            }
        };
        suspects.retain(|id| **id != state.main && Some(*id) != frame);
        let mut suspects: Vec<_> = suspects.into_iter().map(|id| self.locate(state, id)).collect();
        suspects.sort_by_cached_key(web_origin);
        suspects.dedup_by_key(|at| web_origin(at));

        let page = self.locate(state, &state.main);
        let nested = successors(frame, |id| parent(id)).filter(|id| **id != state.main);
        let frames: Vec<_> = nested.map(|id| self.locate(state, id)).collect();
        let frame_url = frames.first().filter(|at| web_origin(at) != web_origin(&page)).map(|at| at.url.clone());
        Origin { page, frames, suspects, frame_url }
    }
}

/// A document that has no origin is like no other.
fn web_origin(location: &Location) -> String {
    let url = location.maker.as_ref().unwrap_or(&location.url);
    let origin = Url::parse(url).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    origin.map_or_else(|| url.clone(), |origin| origin.ascii_serialization())
}
