//! What is known of an attached tab. No I/O.

use std::collections::{HashMap, HashSet};

use sctl_api::{Error, Location, TabId, ops::page::Download};
use serde_json::Value;
use tokio::time::Instant;

/// The most refs that one document keeps. Beyond it the older half expires.
const MAX_REFS: usize = 400_000;

#[derive(Debug, Clone, Default)]
pub enum Status {
    #[default]
    Attaching,
    Live,
    /// Chrome let go, as it does when the tab closes and when another extension adds a frame.
    Lost,
    Ended(Error),
}

#[derive(Default)]
pub struct State {
    pub status: Status,
    pub main: String,
    pub frames: HashMap<String, FrameState>,
    /// The sessions of frames in other processes.
    pub children: HashSet<String>,
    /// Child sessions that do not report their frames yet.
    pub starting: HashSet<String>,
    /// By frame, the worlds that were announced ahead of their documents, as one from the back/forward cache is.
    pub(super) early_worlds: HashMap<String, String>,
    pub title: String,
    pub dialog: Option<Dialog>,
    /// The frame whose action the open dialog has interrupted.
    pub interrupted: Option<String>,
    pub seen: Seen,
    /// `None` while a call runs.
    pub idle_since: Option<Instant>,
    /// A call has been given up since the last navigation, so the page may be stuck.
    pub overdue: bool,
    pub rendering: bool,
    /// Raw CDP has set up something that outlasts the document, such as a script for every new one.
    pub rigged: bool,
    /// It needs forcing although it is in front.
    pub covered: bool,
    pub window: crate::window::Samples,
    pub device: Option<Device>,
    pub(super) serial: u64,
}

#[derive(Debug, Default)]
pub struct FrameState {
    pub parent: Option<String>,
    pub session: Option<String>,
    /// Empty until the browser has told it.
    pub url: String,
    /// A number that no other document of this tab has had.
    pub document: u64,
    pub loader: String,
    /// The page's own world, by a name that no other document has had.
    pub own_world: Option<String>,
    pub world: Option<World>,
    pub navigation: Navigation,
    /// Which agent gave out the numbers in `refs`.
    instance: Option<u32>,
    refs: HashMap<u32, u64>,
}

#[derive(Debug, Clone)]
pub struct World {
    pub context: i64,
    pub agent: String,
    pub origin: String,
    /// The browser runs on macOS.
    pub mac: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Navigation {
    #[default]
    None,
    /// The page asked for one, which may come to nothing.
    Requested,
    Started,
}

#[derive(Debug, Clone)]
pub struct Dialog {
    pub serial: u64,
    pub kind: String,
    pub message: String,
    pub default_answer: String,
    pub location: Location,
}

#[derive(Debug, Clone, Copy)]
pub struct Device {
    pub width: u32,
    pub height: u32,
    pub mobile: bool,
}

/// What has happened since the running call began.
#[derive(Default)]
pub struct Seen {
    pub navigated: bool,
    /// The main frame has a new document.
    pub replaced: bool,
    /// The main frame committed, or moved within its document, be it to the same URL.
    pub arrived: bool,
    pub stage: Stage,
    pub stopped: bool,
    pub restored: bool,
    /// Why the main frame's last load failed.
    pub failure: Option<String>,
    pub opening_window: bool,
    pub opened: Option<TabId>,
    /// The URL and the suggested name of a download that this tab began.
    pub downloading: Option<(String, String)>,
    /// The browser's latest downloads, by URL.
    pub downloads: Vec<(String, Download)>,
    pub chooser: Option<Chooser>,
    pub drag: Option<Value>,
    /// How many fetches, XHRs and script loads each frame began.
    pub fetches: HashMap<String, u32>,
    /// Requests in flight, with their frames.
    pub requests: HashMap<String, String>,
    pub last_request: Option<Instant>,
}

/// How far the main frame's new document has loaded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// No events will tell.
    #[default]
    Unknown,
    Committed,
    Parsed,
    Loaded,
}

impl Stage {
    pub fn reach(&mut self, stage: Self) {
        if *self != Self::Unknown {
            *self = stage.max(*self);
        }
    }
}

#[derive(Debug, Clone)]
pub struct Chooser {
    pub frame: String,
    pub node: Option<i64>,
}

impl State {
    pub fn document(&self, frame: &str) -> Option<u64> {
        self.frames.get(frame).map(|frame| frame.document)
    }

    pub fn navigation(&self, frame: &str) -> Navigation {
        self.frames.get(frame).map_or(Navigation::None, |frame| frame.navigation)
    }

    pub fn location(&self, id: &str) -> Location {
        let Some(frame) = self.frames.get(id) else { return Location::at("about:blank") };
        let url = if frame.url.is_empty() { "about:blank" } else { &frame.url };
        let made = ["about:", "data:", "blob:null"].iter().any(|scheme| url.starts_with(scheme));
        let origin = frame.world.as_ref().map(|world| world.origin.clone()).filter(|origin| origin != "null");
        let parent = || frame.parent.as_ref().map(|parent| self.location(parent)).map(|at| at.maker.unwrap_or(at.url));
        Location { url: url.into(), maker: if made { origin.or_else(parent) } else { None } }
    }

    pub fn page(&self) -> Location {
        self.location(&self.main)
    }

    /// The frame, which is noted first if it is new.
    pub(super) fn frame(&mut self, id: &str, parent: Option<&str>, session: Option<&str>) -> &mut FrameState {
        self.serial += 1;
        let frame = self.frames.entry(id.into()).or_insert_with(|| FrameState {
            session: session.map(Into::into),
            document: self.serial,
            ..FrameState::default()
        });
        if let Some(parent) = parent {
            frame.parent = Some(parent.into());
        }
        frame
    }

    /// The frame has a new document, in this session.
    pub(super) fn replace(&mut self, id: &str, session: Option<&str>) -> Option<&mut FrameState> {
        self.remove_children(id);
        // Those of the former document are cut off, and the new one's own request may end in another session.
        self.seen.requests.retain(|_, frame| frame != id);
        self.serial += 1;
        let frame = self.frames.get_mut(id)?;
        let (parent, session) = (frame.parent.take(), session.map(Into::into));
        *frame = FrameState { parent, session, document: self.serial, ..FrameState::default() };
        Some(frame)
    }

    pub(super) fn remove(&mut self, id: &str) {
        if self.frames.remove(id).is_some() {
            self.seen.requests.retain(|_, frame| frame != id);
            self.seen.fetches.remove(id);
            self.early_worlds.remove(id);
            self.remove_children(id);
        }
    }

    fn remove_children(&mut self, id: &str) {
        let children = self.frames.iter().filter(|(_, frame)| frame.parent.as_deref() == Some(id));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.remove(&child);
        }
    }

    pub fn expire_refs(&mut self) {
        self.frames.values_mut().for_each(|frame| frame.refs.clear());
    }

    /// The frame and the agent's number of the element that has this ref.
    pub fn find_ref(&self, wanted: u64) -> Option<(&str, u32)> {
        self.frames.iter().find_map(|(id, frame)| {
            frame.refs.iter().find_map(|(element, given)| (*given == wanted).then_some((id.as_str(), *element)))
        })
    }
}

impl FrameState {
    pub fn enter(&mut self, world: World, instance: u32) {
        if self.instance.replace(instance) != Some(instance) {
            self.refs.clear();
        }
        self.world = Some(world);
    }

    pub fn reference(&mut self, element: u32, next: impl FnOnce() -> u64) -> u64 {
        if self.refs.len() >= MAX_REFS {
            let mut given: Vec<_> = self.refs.values().copied().collect();
            let median = *given.select_nth_unstable(MAX_REFS / 2).1;
            self.refs.retain(|_, given| *given > median);
        }
        *self.refs.entry(element).or_insert_with(next)
    }
}
