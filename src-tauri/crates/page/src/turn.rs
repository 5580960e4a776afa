//! A tab, while one call has it.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use sctl_api::{Code, Error, FrameUse, Location, Reply, ops::page::Locator, text};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{
    Context, Done,
    fault::{Fault, Fleeting, Result},
    flow,
    frame::Frame,
    tab::{Tab, state::Seen},
};

pub(crate) struct Turn {
    pub tab: Arc<Tab>,
    pub context: Context,
    /// How long the whole call may take.
    pub limit: Duration,
    pub progress: Arc<Mutex<Progress>>,
    /// The frame whose agent may be in the middle of an action.
    pub acting: Mutex<Option<Frame>>,
}

/// How far a call has got. It outlives the call's attempts.
#[derive(Default)]
pub(crate) struct Progress {
    /// What a timeout would have interrupted, as the end of a sentence.
    pub unmet: String,
    /// Input has been sent, so the call must not start over.
    pub acted: bool,
    /// Characters that have been typed, and how many of them before the agent began its count.
    pub typed: usize,
    pub typed_uncounted: usize,
    /// A script's result.
    pub value: Option<Value>,
    /// The type and number of the dialog that has been answered.
    pub answered: Option<(String, u64)>,
    pub summary: Option<String>,
    pub aiming: flow::Aiming,
}

impl Turn {
    pub fn begin(tab: Arc<Tab>, context: Context, limit: Duration, progress: Arc<Mutex<Progress>>) -> Self {
        {
            let mut state = tab.state.lock();
            state.idle_since = None;
            state.seen = Seen::default();
        }
        Self { tab, context, limit, progress, acting: Mutex::default() }
    }

    pub fn waiting(&self, unmet: impl Into<String>) {
        self.progress.lock().unmet = unmet.into();
    }

    pub fn has_acted(&self) -> bool {
        self.progress.lock().acted
    }

    pub fn page(&self) -> Location {
        self.tab.state.lock().page()
    }

    /// The page's location, complete with who made an `about:` document, which only the agent can tell.
    pub async fn located(&self) -> Result<Location> {
        if self.page().url.starts_with("about:") {
            self.any_main().await?;
        }
        Ok(self.page())
    }

    /// The main document, whatever the gate thinks of it.
    pub async fn any_main(&self) -> Result<Frame> {
        let main = self.tab.state.lock().main.clone();
        Frame::open(&self.tab, &main).await
    }

    /// The main document, if the gate lets this call work on it.
    pub async fn main(&self) -> Result<Frame> {
        self.context.gate.page(&self.located().await?)?;
        let main = self.any_main().await?;
        self.allow(&main, FrameUse::See)?;
        Ok(main)
    }

    /// Asks the gate about the page as it is now, then about this frame and each that it lies in.
    pub fn allow(&self, frame: &Frame, purpose: FrameUse) -> Result<()> {
        let (page, nested) = self.lineage(frame)?;
        self.context.gate.page(&page)?;
        for (depth, location) in nested.iter().enumerate() {
            self.context.gate.frame(&page, location, if depth == 0 { purpose } else { FrameUse::See })?;
        }
        Ok(())
    }

    /// Whether the frame's content may be shown. It never asks the person.
    pub fn shows(&self, frame: &Frame) -> bool {
        let gate = &self.context.gate;
        self.lineage(frame).is_ok_and(|(page, nested)| {
            gate.shows(&page) && nested.iter().all(|location| gate.frame(&page, location, FrameUse::See).is_ok())
        })
    }

    /// The frames that the gate keeps out of sight.
    pub fn hidden_frames(&self) -> Vec<String> {
        let state = self.tab.state.lock();
        let page = state.page();
        let frames = state.frames.keys().filter(|id| **id != state.main);
        let frames: Vec<_> = frames.map(|id| (id.clone(), state.location(id))).collect();
        drop(state);
        let hidden = |location: &Location| self.context.gate.frame(&page, location, FrameUse::See).is_err();
        frames.into_iter().filter_map(|(id, location)| hidden(&location).then_some(id)).collect()
    }

    /// The element's frame and its number there, without waiting for it.
    pub async fn find(&self, locator: Locator<'_>) -> Result<(Frame, u32)> {
        match locator {
            Locator::Ref(reference) => self.resolve(reference, FrameUse::See).await,
            Locator::Label(_) => Err(Error::invalid("this takes a ref or a CSS selector, not a label").into()),
            Locator::Selector(selector) => {
                let main = self.main().await?;
                let element = main.call("identify", json!([selector])).await?;
                Ok((main, element))
            }
        }
    }

    /// The ref's frame and its number there. Only the agent knows whether the element is still in the document.
    pub async fn resolve(&self, reference: &str, purpose: FrameUse) -> Result<(Frame, u32)> {
        self.main().await?;
        let look_up = || {
            let number = reference.strip_prefix('e')?.parse().ok()?;
            self.tab.state.lock().find_ref(number).map(|(frame, element)| (frame.to_owned(), element))
        };
        let (id, element) = look_up().ok_or_else(|| stale(reference))?;
        // Opening the frame can show that another agent now answers there.
        let frame = Frame::open(&self.tab, &id).await.unless_gone()?.filter(|_| look_up().is_some());
        let frame = frame.ok_or_else(|| stale(reference))?;
        self.allow(&frame, purpose)?;
        Ok((frame, element))
    }

    /// Ends the call with `output`, which shows the document at `location`.
    pub fn done(&self, output: &impl Serialize, location: Location) -> Result<Done> {
        let opened = self.tab.state.lock().seen.opened;
        Ok(Done {
            reply: Reply::new(output)?,
            location,
            summary: self.progress.lock().summary.take(),
            opened,
            trace: None,
            played: None,
        })
    }

    /// The page's location, and those of the frames from this one up to below the main frame.
    fn lineage(&self, frame: &Frame) -> Result<(Location, Vec<Location>)> {
        let state = self.tab.state.lock();
        if state.document(&frame.id) != Some(frame.document) {
            return Err(Fault::Gone);
        }
        let ancestors = std::iter::successors(Some(&frame.id), |id| state.frames.get(*id)?.parent.as_ref());
        Ok((state.page(), ancestors.filter(|id| **id != state.main).map(|id| state.location(id)).collect()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.tab.state.lock();
        state.idle_since = Some(Instant::now());
        let Some(frame) = self.acting.get_mut().take() else { return };
        if state.dialog.is_some() {
            state.interrupted = Some(frame.id);
        } else {
            drop(state);
            frame.tell("abandon");
        }
    }
}

pub(crate) fn stale(reference: &str) -> Error {
    let remedy = match Locator::parse(reference) {
        Locator::Ref(_) => "take a new snapshot",
        Locator::Selector(_) | Locator::Label(_) => "a ref looks like e13, and CSS goes in selector",
    };
    Code::StaleRef.error(format!("\"{}\" is not a live ref of this tab; {remedy}", text::label(reference, 40)))
}
