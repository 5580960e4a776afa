//! `page_press` and `page_type`.

use sctl_api::{
    Code, Error, FrameUse,
    ops::page::{Chord, PagePress, PageType},
};
use serde::Deserialize;
use serde_json::json;

use super::{
    action::{self, Reached},
    aftermath, input, pointer,
};
use crate::{
    Done,
    fault::{Fault, Fleeting, Result},
    flow,
    frame::Frame,
    read,
    turn::Turn,
};

/// The most characters that are typed as one action of the agent's.
const LONGEST_RUN: usize = 200;

#[derive(Deserialize)]
struct Focus {
    label: String,
    frame: Option<u32>,
}

pub async fn press(turn: &Turn, arguments: &PagePress) -> Result<Done> {
    let (frame, label) = focus(turn).await?;
    let chord = Chord::parse(&arguments.key, frame.world.mac)?;
    // A character could be part of a password.
    let key = if chord.held.is_empty() && chord.key.name.len() > 1 { &chord.key.name } else { "a key" };
    action::commit(turn, &frame, FrameUse::Act, format!("Pressed {key} in {label}"))?;
    let outcome = action::finish(turn, &frame, input::chord(&chord, frame.world.mac)).await?;
    aftermath::report(turn, Some((&frame, &outcome))).await
}

pub async fn type_text(turn: &Turn, arguments: &PageType) -> Result<Done> {
    let characters: Vec<_> = arguments.text.replace("\r\n", "\n").chars().collect();
    let typed = || turn.progress.lock().typed.min(characters.len());
    count_unacknowledged(turn).await?;
    let mut last: Option<(Frame, action::Outcome)> = None;
    while typed() < characters.len() {
        let done = typed();
        let stopped = |cause: &str| format!("typing stopped after {done} of {} characters: {cause}", characters.len());
        if done > 0 {
            aftermath::settle(turn, None).await?;
            // The gate must not get to ask, because the call would then be run again from the start.
            let main = turn.any_main().await?;
            if turn.tab.state.lock().seen.replaced || !turn.shows(&main) {
                return Err(Error::invalid(stopped("the tab went to another page")).into());
            }
        }
        let (frame, label) = focus(turn).await.map_err(|fault| match fault {
            Fault::Failed(error) if done > 0 => error.code.error(stopped(&error.message)).into(),
            other => other,
        })?;
        action::commit(turn, &frame, FrameUse::Act, format!("Typed in {label}"))?;
        turn.progress.lock().typed_uncounted = done;

        // One at a time, so that the page can answer each key as it does a person's.
        for character in characters[done..].iter().take(LONGEST_RUN) {
            action::send(turn, input::character(*character)).await?;
            turn.progress.lock().typed += 1;
            turn.waiting(format!("only {} of {} characters have been typed", typed(), characters.len()));
            if matches!(character, '\n' | '\r' | '\t') || !frame.is_current() || lost_focus(turn, &frame).await? {
                break;
            }
        }
        let mut outcome = action::finish(turn, &frame, Vec::new()).await?;
        if let Some((_, earlier)) = last.filter(|(earlier, _)| earlier.document == frame.document) {
            outcome.stretches.splice(..0, earlier.stretches);
        }
        last = Some((frame, outcome));
    }
    aftermath::report(turn, last.as_ref().map(|(frame, outcome)| (frame, outcome))).await
}

/// Any key can make the page move the focus to another frame, which the gate has not been asked about.
pub async fn lost_focus(turn: &Turn, frame: &Frame) -> Result<bool> {
    if !pointer::has_frames(turn) {
        return Ok(false);
    }
    Ok(frame.call::<Reached>("progress", json!([])).await.unless_gone()?.is_none_or(|reached| reached.blurred))
}

/// After the debugger was lost, only the page knows whether the last key got there.
async fn count_unacknowledged(turn: &Turn) -> Result<()> {
    let Some(id) = turn.acting.lock().as_ref().map(|frame| frame.id.clone()).filter(|_| turn.has_acted()) else {
        return Ok(());
    };
    if let Some(frame) = Frame::open(&turn.tab, &id).await.unless_gone()? {
        let Reached { typed, .. } = frame.call("progress", json!([])).await?;
        let mut progress = turn.progress.lock();
        progress.typed = progress.typed.max(progress.typed_uncounted + typed);
    }
    Ok(())
}

/// The frame that keys would go to, whose agent has begun an action, and the focused element's label.
async fn focus(turn: &Turn) -> Result<(Frame, String)> {
    let mut frame = turn.main().await?;
    loop {
        if !turn.hidden_frames().is_empty() {
            // The focus may be in a frame inside a closed shadow root.
            read::reveal(&frame).await?;
        }
        action::enter(turn, &frame);
        let Focus { label, frame: iframe } =
            flow::attend(turn, &frame, None, "aimKeys", json!([])).await?.ok_or(Fault::Gone)?;
        let Some(iframe) = iframe else { return Ok((frame, label)) };
        let unreachable = || Code::PageNotAutomatable.error("the focus is in a frame that cannot be reached");
        frame = frame.child(iframe).await?.ok_or_else(unreachable)?;
        turn.allow(&frame, FrameUse::See)?;
    }
}
