//! Keeps [`State`] in step with CDP's events. Whatever a page does, what is kept stays bounded.

use sctl_api::{Location, ops::page::Download};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use tokio::time::Instant;

use super::state::{Chooser, Dialog, Navigation, Stage, State};

const MAX_REQUESTS: usize = 2_000;
const MAX_DOWNLOADS: usize = 16;

/// The fields of all the events that matter.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    frame_id: String,
    parent_frame_id: Option<String>,
    frame: Option<FrameInfo>,
    url: String,
    reason: String,
    disposition: String,
    r#type: String,
    message: String,
    default_prompt: String,
    suggested_filename: String,
    backend_node_id: Option<i64>,
    data: Option<Value>,
    session_id: String,
    target_info: Option<TargetInfo>,
    request_id: String,
    redirect_response: Option<serde::de::IgnoredAny>,
    error_text: String,
    navigation_type: String,
    context: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    r#type: String,
    parent_frame_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameInfo {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    url: String,
    #[serde(default)]
    url_fragment: String,
    unreachable_url: Option<String>,
}

impl FrameInfo {
    fn full_url(&self) -> String {
        // Before its first commit, a frame's URL is empty or a lone colon.
        let committed = if self.url.len() > 1 { &self.url } else { "" };
        self.unreachable_url.clone().unwrap_or_else(|| format!("{committed}{}", self.url_fragment))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTree {
    frame: FrameInfo,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

/// What an event asks of the tab.
#[derive(Debug, PartialEq, Eq)]
pub enum Followup {
    Ignore,
    Wake,
    /// The main frame has another URL.
    Moved,
    /// A page came back from the back/forward cache, and nothing announces its frames.
    Restored,
    StartSession(String),
    Crashed,
}

impl State {
    pub fn apply(&mut self, session: Option<&str>, method: &str, params: &RawValue) -> Followup {
        let parse = || serde_json::from_str::<Params>(params.get()).unwrap_or_default();
        match method {
            "Page.frameNavigated" => return self.committed(session, parse()),
            "Page.navigatedWithinDocument" => return self.moved(parse()),
            "Target.attachedToTarget" => return self.session_began(parse()),
            "Inspector.targetCrashed" if session.is_none() => return Followup::Crashed,
            "Inspector.targetCrashed" => self.remove_frames_of(session),
            "Target.detachedFromTarget" => self.session_ended(&parse().session_id),
            "Page.frameAttached" => {
                let params = parse();
                self.frame(&params.frame_id, params.parent_frame_id.as_deref(), session);
            }
            // A swap only moves the frame to another process.
            "Page.frameDetached" => match parse() {
                params if params.reason == "swap" => return Followup::Ignore,
                params => self.remove(&params.frame_id),
            },
            "Page.frameRequestedNavigation" => match parse() {
                params if params.disposition == "currentTab" => self.advance(&params.frame_id, Navigation::Requested),
                params => self.seen.opening_window |= params.disposition != "download",
            },
            "Page.frameStartedLoading" | "Page.frameStartedNavigating" => match parse() {
                params if params.navigation_type.ends_with("ameDocument") => return Followup::Ignore,
                params => self.advance(&params.frame_id, Navigation::Started),
            },
            "Page.frameStoppedLoading" => {
                let frame = parse().frame_id;
                // Loading can end without its events, and a stop can also belong to the former document.
                if frame == self.main && self.seen.stage != Stage::Loaded {
                    self.seen.stage = Stage::Unknown;
                }
                if self.navigation(&frame) == Navigation::Started {
                    self.seen.stopped |= frame == self.main;
                    self.advance(&frame, Navigation::None);
                }
            }
            "Page.domContentEventFired" if session.is_none() => self.seen.stage.reach(Stage::Parsed),
            "Page.loadEventFired" if session.is_none() => self.seen.stage.reach(Stage::Loaded),
            "Page.javascriptDialogOpening" => self.dialog_opened(parse()),
            "Page.javascriptDialogClosed" => self.dialog = None,
            "Runtime.executionContextCreated" => return self.world_created(session, &parse().context),
            "Runtime.executionContextsCleared" if session.is_none() => self.early_worlds.clear(),
            "Page.windowOpen" => self.seen.opening_window = true,
            "Page.downloadWillBegin" => {
                let params = parse();
                self.advance(&params.frame_id, Navigation::None);
                self.seen.downloading = Some((params.url, params.suggested_filename));
            }
            "Page.fileChooserOpened" => {
                let params = parse();
                self.seen.chooser = Some(Chooser { frame: params.frame_id, node: params.backend_node_id });
            }
            "Input.dragIntercepted" => self.seen.drag = parse().data,
            "Network.requestWillBeSent" if self.idle_since.is_none() => self.request_began(parse()),
            "Network.loadingFinished" | "Network.loadingFailed" if self.idle_since.is_none() => {
                self.request_ended(parse());
            }
            // The body of a fetch never finishes if the page does not read it.
            "Network.responseReceived" if self.idle_since.is_none() => match parse() {
                params if params.r#type == "Fetch" => self.request_ended(params),
                _ => return Followup::Ignore,
            },
            "Network.dataReceived" => {
                self.seen.last_request = Some(Instant::now());
                return Followup::Ignore;
            }
            _ => return Followup::Ignore,
        }
        Followup::Wake
    }

    /// Adds the frames that were there before their session reported events. Events are newer, and win.
    pub fn adopt(&mut self, session: Option<&str>, tree: &FrameTree) {
        let info = &tree.frame;
        if session.is_none() && info.parent_id.is_none() {
            self.main.clone_from(&info.id);
        }
        let frame = self.frame(&info.id, info.parent_id.as_deref(), session);
        if frame.url.is_empty() && frame.session.as_deref() == session {
            frame.url = info.full_url();
            frame.loader.clone_from(&info.loader_id);
        }
        for child in &tree.child_frames {
            self.adopt(session, child);
        }
    }

    pub fn download_began(&mut self, id: u32, url: &str, filename: &str) {
        let downloads = &mut self.seen.downloads;
        downloads.retain(|(_, download)| download.id != id);
        downloads.truncate(MAX_DOWNLOADS);
        downloads.insert(0, (url.into(), Download { id, filename: filename.into() }));
    }

    pub fn advance(&mut self, frame: &str, navigation: Navigation) {
        if let Some(frame) = self.frames.get_mut(frame)
            && (frame.navigation, navigation) != (Navigation::Started, Navigation::Requested)
        {
            frame.navigation = navigation;
        }
    }

    fn committed(&mut self, session: Option<&str>, params: Params) -> Followup {
        let Some(info) = params.frame else { return Followup::Ignore };
        let is_main = session.is_none() && info.parent_id.is_none();
        if is_main && info.id != self.main {
            // A prerendered page takes over with a frame of its own.
            let former = std::mem::replace(&mut self.main, info.id.clone());
            self.remove(&former);
        }
        self.frame(&info.id, info.parent_id.as_deref(), session);
        let own_world = self.early_worlds.remove(&info.id);
        if let Some(frame) = self.replace(&info.id, session) {
            frame.own_world = own_world;
            frame.url = info.full_url();
            frame.loader = info.loader_id;
        }
        if !is_main {
            return Followup::Wake;
        }
        self.title.clear();
        self.dialog = None;
        self.seen.navigated = true;
        self.seen.replaced = true;
        self.seen.arrived = true;
        self.seen.restored = params.r#type == "BackForwardCacheRestore";
        // Who made a blank page only its agent can tell.
        let told = !self.seen.restored && !info.url.starts_with("about:");
        self.seen.stage = if told { Stage::Committed } else { Stage::Unknown };
        self.seen.failure = info.unreachable_url.map(|_| self.seen.failure.take().unwrap_or_default());
        if self.seen.restored { Followup::Restored } else { Followup::Moved }
    }

    fn moved(&mut self, params: Params) -> Followup {
        let Some(frame) = self.frames.get_mut(&params.frame_id) else { return Followup::Ignore };
        let changed = frame.url != params.url;
        frame.url = params.url;
        if frame.navigation == Navigation::Requested {
            frame.navigation = Navigation::None;
        }
        if params.frame_id != self.main {
            return Followup::Wake;
        }
        self.seen.arrived = true;
        self.seen.navigated |= changed;
        if changed { Followup::Moved } else { Followup::Wake }
    }

    fn session_began(&mut self, params: Params) -> Followup {
        let Some(target) = params.target_info.filter(|target| target.r#type == "iframe") else {
            return Followup::Ignore;
        };
        let session = Some(params.session_id.as_str());
        let frame = self.frame(&target.target_id, target.parent_frame_id.as_deref(), session);
        // After attaching anew the frame is the same, and only its session is not.
        if frame.world.is_some() || !frame.url.is_empty() {
            self.replace(&target.target_id, session);
        } else {
            frame.session = session.map(Into::into);
        }
        self.seen.requests.retain(|_, frame| *frame != target.target_id);
        self.children.insert(params.session_id.clone());
        self.starting.insert(params.session_id.clone());
        Followup::StartSession(params.session_id)
    }

    fn session_ended(&mut self, session: &str) {
        self.children.remove(session);
        self.starting.remove(session);
        self.remove_frames_of(Some(session));
    }

    fn remove_frames_of(&mut self, session: Option<&str>) {
        let frames = self.frames.iter().filter(|(_, frame)| frame.session.as_deref() == session);
        for id in frames.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.remove(&id);
        }
    }

    fn world_created(&mut self, session: Option<&str>, context: &Value) -> Followup {
        let about = &context["auxData"];
        if let (None, Some(true), Some(id), Some(world)) =
            (session, about["isDefault"].as_bool(), about["frameId"].as_str(), context["uniqueId"].as_str())
        {
            match self.frames.get_mut(id) {
                Some(frame) if frame.own_world.is_none() => frame.own_world = Some(world.into()),
                _ => drop(self.early_worlds.insert(id.into(), world.into())),
            }
        }
        Followup::Ignore
    }

    fn dialog_opened(&mut self, params: Params) {
        self.serial += 1;
        let known = self.frames.contains_key(&params.frame_id);
        self.dialog = Some(Dialog {
            serial: self.serial,
            kind: params.r#type,
            message: params.message,
            default_answer: params.default_prompt,
            location: if known { self.location(&params.frame_id) } else { Location::at(params.url) },
        });
    }

    fn request_began(&mut self, params: Params) {
        if params.r#type == "EventSource" || params.redirect_response.is_some() {
            return;
        }
        if matches!(params.r#type.as_str(), "Fetch" | "XHR" | "Script") && self.frames.contains_key(&params.frame_id) {
            *self.seen.fetches.entry(params.frame_id.clone()).or_default() += 1;
        }
        if self.seen.requests.len() < MAX_REQUESTS {
            self.seen.requests.insert(params.request_id, params.frame_id);
        }
        self.seen.last_request = Some(Instant::now());
    }

    fn request_ended(&mut self, params: Params) {
        let Some(frame) = self.seen.requests.remove(&params.request_id) else { return };
        self.seen.last_request = Some(Instant::now());
        if frame == self.main && params.r#type == "Document" && !params.error_text.is_empty() {
            // A page that is still loading reports no stop when a navigation away from it comes to nothing.
            if params.error_text == "net::ERR_ABORTED" && self.seen.requests.values().all(|other| *other != frame) {
                self.advance(&frame, Navigation::None);
            }
            self.seen.failure = Some(params.error_text);
        }
    }
}
