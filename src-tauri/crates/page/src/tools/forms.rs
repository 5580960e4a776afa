//! `page_fill` and `page_select`.

use sctl_api::{
    FrameUse,
    ops::page::{Chord, FieldResult, PageFill, PageSelect},
};
use serde::Deserialize;
use serde_json::json;

use super::{
    action::{self, Attempts, Labelled, Outcome},
    aftermath, input,
};
use crate::{Done, fault::Result, frame::Frame, turn::Turn};

#[derive(Deserialize)]
struct Field {
    method: Method,
    label: String,
}

#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    Field,
    Editor,
    Code,
    Value,
}

/// Filling twice is filling once, so it starts over if the debugger is lost before the field has been read back.
pub async fn fill(turn: &Turn, PageFill { target, text }: &PageFill) -> Result<Done> {
    if turn.has_acted() && (turn.acting.lock().is_none() || turn.tab.state.lock().seen.navigated) {
        return aftermath::report(turn, None).await;
    }
    let target = (target.required()?, FrameUse::Act);
    let mut attempts = Attempts::default();
    let mut garbled = false;
    loop {
        let (frame, Field { method, label }) = attempts.prepare(turn, target, "prepareFill", &[json!(text)]).await?;
        action::commit(turn, &frame, FrameUse::Act, format!("Filled {label}"))?;
        let mac = frame.world.mac;
        let press = |chord| Chord::parse(chord, mac).map(|chord| input::chord(&chord, mac));
        let mut pasted = false;
        if matches!(method, Method::Editor | Method::Code) {
            action::send(turn, press("ControlOrMeta+a")?).await?;
            let paste = (method == Method::Code || garbled).then_some(text);
            pasted = frame.call("selectionTaken", json!([paste])).await?;
        }
        let events = match text.as_str() {
            _ if pasted || method == Method::Value => Vec::new(),
            "" => press("Backspace")?,
            text => vec![input::insert(text)],
        };
        let mut outcome = action::finish(turn, &frame, events).await?;
        if action::missed(turn, &mut attempts, outcome.missed.take())? {
            continue;
        }
        // An editor that reworked the typed text gets it once more, as a paste.
        if method != Method::Editor || outcome.value.is_none() || std::mem::replace(&mut garbled, true) {
            return report(turn, &frame, outcome).await;
        }
    }
}

pub async fn select(turn: &Turn, PageSelect { target, values }: &PageSelect) -> Result<Done> {
    let target = (target.required()?, FrameUse::Act);
    let (frame, Labelled { label }) =
        Attempts::default().prepare(turn, target, "prepareSelect", &[json!(values)]).await?;
    action::commit(turn, &frame, FrameUse::Act, format!("Chose in {label}"))?;
    let outcome = action::finish(turn, &frame, Vec::new()).await?;
    report(turn, &frame, outcome).await
}

pub async fn report(turn: &Turn, frame: &Frame, outcome: Outcome) -> Result<Done> {
    let (action, location) = aftermath::settle(turn, Some((frame, &outcome))).await?;
    turn.done(&FieldResult { action, value: outcome.value.filter(|_| turn.shows(frame)) }, location)
}
