//! The steps that every action shares: wait until the target is ready, send input, wait for what it set off.

use std::time::Duration;

use futures_util::future::try_join_all;
use sctl_api::{Code, FrameUse, ops::page::Locator};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::input::Input;
use crate::{
    fault::{Fleeting, Result},
    flow,
    frame::Frame,
    tab::state::Navigation,
    turn::Turn,
};

/// How long the agent polls by itself before the gate is asked again.
const PATIENCE_MS: u32 = 200;
/// Attempts in a row that saw no frame for a second each.
const HIDDEN_AFTER: u32 = 3;
/// How long requests that only the browser saw are waited for.
const LONGEST_LINGER: Duration = Duration::from_secs(1);
/// The page hears of an answer, or runs a script, shortly after the browser reports its end.
const ANSWER_HANDLED: Duration = Duration::from_millis(30);

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Attempt<T> {
    Unmet {
        unmet: String,
        #[serde(default)]
        hidden: bool,
    },
    Ready(T),
}

/// Keeps count of a call's attempts, and of what the last one lacked.
#[derive(Default)]
pub struct Attempts {
    made: u32,
    hidden: u32,
}

impl Attempts {
    /// The first attempt answers at once, so that even a short timeout can name what is lacking.
    pub fn patience(&self) -> u32 {
        if self.made == 0 { 0 } else { PATIENCE_MS }
    }

    pub fn note<T>(&mut self, turn: &Turn, attempt: Attempt<T>) -> Result<Option<T>> {
        match attempt {
            Attempt::Ready(ready) => Ok(Some(ready)),
            Attempt::Unmet { unmet, hidden } => {
                turn.waiting(unmet);
                self.made += 1;
                self.hidden = if hidden { self.hidden + 1 } else { 0 };
                if self.hidden < HIDDEN_AFTER { Ok(None) } else { Err(not_rendering().into()) }
            }
        }
    }

    /// Calls `function(target, ...arguments, patience)` in the target's frame until it is ready.
    pub async fn prepare<T: DeserializeOwned>(
        &mut self,
        turn: &Turn,
        (locator, purpose): (Locator<'_>, FrameUse),
        function: &str,
        arguments: &[Value],
    ) -> Result<(Frame, T)> {
        loop {
            let (frame, target) = match locator {
                Locator::Selector(selector) => (turn.main().await?, json!(selector)),
                Locator::Label(label) => {
                    flow::bind(turn, label, purpose).await.map(|(frame, element)| (frame, json!(element)))?
                }
                Locator::Ref(reference) => {
                    turn.resolve(reference, purpose).await.map(|(frame, element)| (frame, json!(element)))?
                }
            };
            if purpose == FrameUse::Act {
                enter(turn, &frame);
            }
            let arguments = [target].into_iter().chain(arguments.iter().cloned()).chain([json!(self.patience())]);
            let label = if let Locator::Label(label) = locator { Some(label) } else { None };
            let Some(attempt) = flow::attend(turn, &frame, label, function, arguments.collect()).await? else {
                continue;
            };
            if let Some(ready) = self.note(turn, attempt)? {
                return Ok((frame, ready));
            }
        }
    }
}

pub fn not_rendering() -> sctl_api::Error {
    Code::PageHidden.error("the tab draws nothing: its window may be minimized, or the tab frozen; try activate")
}

/// Notes that the frame's agent is about to be asked to begin an action.
pub fn enter(turn: &Turn, frame: &Frame) {
    let former = turn.acting.lock().replace(frame.clone());
    if let Some(former) = former.filter(|former| former.document != frame.document) {
        former.tell("abandon");
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Labelled {
    pub label: String,
}

/// How far the running action has got in the page.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reached {
    pub hovered: bool,
    pub typed: usize,
    /// The focus has gone to another frame.
    pub blurred: bool,
    pub missed: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub title: Option<String>,
    pub download: bool,
    pub value: Option<String>,
    pub invalid: Option<String>,
    /// Why the input was kept from the page.
    pub missed: Option<String>,
    changes: String,
    /// The requests that the agent knows of.
    sent: u32,
    /// What changed, in stretches of time.
    #[serde(skip)]
    pub stretches: Vec<String>,
}

/// The last check before input goes out. From here on, the call does not start over.
pub fn commit(turn: &Turn, frame: &Frame, purpose: FrameUse, summary: String) -> Result<()> {
    turn.allow(frame, purpose)?;
    turn.tab.state.lock().seen.fetches.clear();
    let mut progress = turn.progress.lock();
    progress.acted = true;
    progress.summary = Some(summary);
    progress.unmet = "the page is still busy with the action".into();
    Ok(())
}

/// Takes back [`commit`] if the page saw nothing of the input, and tells whether it did.
pub fn missed(turn: &Turn, attempts: &mut Attempts, reason: Option<String>) -> Result<bool> {
    let Some(unmet) = reason else { return Ok(false) };
    turn.progress.lock().acted = false;
    attempts.note::<()>(turn, Attempt::Unmet { unmet, hidden: false })?;
    Ok(true)
}

/// Queues events together, now. Awaiting each would cost a frame, or a second in a background tab.
pub fn send(turn: &Turn, events: Vec<Input>) -> impl Future<Output = Result<()>> + Send + use<> {
    let sent = try_join_all(events.into_iter().map(|(method, params)| turn.tab.command(method, params)));
    async move { sent.await.unless_gone().map(drop) }
}

/// Sends the last events of the action that the frame's agent has begun, and waits for what it set off there.
pub async fn finish(turn: &Turn, frame: &Frame, events: Vec<Input>) -> Result<Outcome> {
    send(turn, events).await?;
    let mut outcome = conclude(frame).await?;
    if outcome.missed.is_none() {
        linger(turn, frame, &mut outcome).await?;
    }
    *turn.acting.lock() = None;
    Ok(outcome)
}

async fn conclude(frame: &Frame) -> Result<Outcome> {
    let outcome = frame.call::<Option<Outcome>>("finish", json!([])).await;
    let mut outcome = outcome.unless_gone()?.flatten().unwrap_or_default();
    outcome.stretches.push(std::mem::take(&mut outcome.changes));
    Ok(outcome)
}

/// Follows requests that the agent could not see: a page's saved copy of `fetch`, or the code of a lazy route.
async fn linger(turn: &Turn, frame: &Frame, outcome: &mut Outcome) -> Result<()> {
    let deadline = Instant::now() + LONGEST_LINGER;
    let mut known = outcome.sent;
    while Instant::now() < deadline {
        {
            let mut state = turn.tab.state.lock();
            let begun = state.seen.fetches.remove(&frame.id).unwrap_or(0);
            if begun <= known || state.seen.navigated || state.navigation(&state.main) != Navigation::None {
                break;
            }
        }
        frame.tell("linger");
        let answered = turn.tab.until(|state| {
            let waiting = state.seen.requests.values().any(|owner| *owner == frame.id);
            (!waiting || state.seen.navigated).then_some(())
        });
        drop(timeout_at(deadline, answered).await);
        drop(timeout(ANSWER_HANDLED, turn.tab.until(|state| state.seen.navigated.then_some(()))).await);
        let later = conclude(frame).await?;
        known = later.sent;
        outcome.title = later.title;
        outcome.download |= later.download;
        outcome.stretches.extend(later.stretches);
    }
    Ok(())
}
