//! One step's action, done by the page tool that does the same wherever there is one.

use sctl_api::{
    Code, FrameUse,
    ops::{
        flow::{Action, FlowStep, Step},
        page::{Button, LoadState, Locator, NavigateAction, PageClick, PageFill, PageHover, PageNavigate, Target},
    },
};
use sctl_flow::outline::Census;
use serde_json::json;

use super::{aim::Patience, check};
use crate::{
    Done,
    fault::{Fault, Result},
    read::outline::{self, Depth},
    tools::{
        action::{self, Attempts, Labelled},
        aftermath, forms, input, keyboard, navigate, pointer,
    },
    turn::Turn,
};

pub async fn run(turn: &Turn, arguments: &FlowStep) -> Result<Done> {
    let step = &arguments.step;
    let target = match step.uid.clone() {
        Some(uid) => Target { r#ref: Some(uid), ..Target::default() },
        None => {
            Target { name: step.name.clone(), role: step.role.clone(), near: step.near.clone(), ..Target::default() }
        }
    };
    let text = step.text.clone().unwrap_or_default();
    match step.action {
        // These know what to do when they are run again after sending input.
        Action::Check => check::expect(turn, step, arguments.after.unwrap_or(Action::Check)).await,
        Action::Fill => forms::fill(turn, &PageFill { target, text }).await,
        Action::Type => append(turn, &target, &text).await,
        Action::Navigate => {
            let url = Some(step.url.clone().unwrap_or_default());
            navigate::run(turn, &PageNavigate { action: NavigateAction::Goto, url, wait: LoadState::Load }).await
        }
        _ if turn.has_acted() => aftermath::report(turn, None).await,
        Action::Click => {
            let click =
                PageClick { target, x: None, y: None, button: Button::Left, count: None, modifiers: Vec::new() };
            pointer::click(turn, &click).await
        }
        Action::Hover => pointer::hover(turn, &PageHover { target, x: None, y: None }).await,
        Action::Press => keyboard::press(turn, &arguments.press()).await,
        Action::Select => choose(turn, &target, step).await,
        Action::Scroll => scroll_inside(turn, &target, step).await,
        Action::Secret => label_field(turn, step).await,
    }
}

/// Types at the end of a field, key by key, so that the page can answer each as it does a person's.
async fn append(turn: &Turn, target: &Target, text: &str) -> Result<Done> {
    let characters: Vec<_> = text.replace("\r\n", "\n").chars().collect();
    let stopped = |cause: &str| {
        let typed = turn.progress.lock().typed;
        Fault::from(
            Code::Conflict.error(format!("typing stopped after {typed} of {} characters: {cause}", characters.len())),
        )
    };
    if turn.has_acted() {
        let is_complete = turn.progress.lock().typed == characters.len();
        return if is_complete { aftermath::report(turn, None).await } else { Err(stopped("the page went away")) };
    }
    let mut attempts = Attempts::default();
    loop {
        let (frame, Labelled { label }) =
            attempts.prepare(turn, (target.required()?, FrameUse::Act), "prepareAppend", &[]).await?;
        action::commit(turn, &frame, FrameUse::Act, format!("Typed in {label}"))?;
        for (index, character) in characters.iter().enumerate() {
            // Any key can send the tab, or the focus, to a document that the gate has not been asked about.
            if index > 0 && (!frame.is_current() || keyboard::lost_focus(turn, &frame).await?) {
                return Err(stopped("the focus left the field's document"));
            }
            // As keys, these would submit the form or leave the field.
            let events = match character {
                '\n' | '\r' | '\t' => vec![input::insert(&character.to_string())],
                _ => input::character(*character),
            };
            action::send(turn, events).await?;
            turn.progress.lock().typed = index + 1;
            if !turn.context.manner.typing.is_zero() {
                tokio::time::sleep(turn.context.manner.typing).await;
            }
        }
        let mut outcome = action::finish(turn, &frame, Vec::new()).await?;
        if !action::missed(turn, &mut attempts, outcome.missed.take())? {
            return aftermath::report(turn, Some((&frame, &outcome))).await;
        }
    }
}

/// A list's options often come later than the list, so they are waited for as a label is.
async fn choose(turn: &Turn, target: &Target, step: &Step) -> Result<Done> {
    let (target, value) = ((target.required()?, FrameUse::Act), [json!(step.value.as_deref().unwrap_or_default())]);
    let mut patience = None;
    let (frame, Labelled { label }) = loop {
        match Attempts::default().prepare(turn, target, "prepareChoice", &value).await {
            Err(Fault::Failed(error)) if error.code == Code::NotFound => {
                turn.progress.lock().aiming.refused = false;
                patience.get_or_insert_with(|| Patience::of(turn)).bear(turn, error).await?;
            }
            ready => break ready?,
        }
    };
    action::commit(turn, &frame, FrameUse::Act, format!("Chose in {label}"))?;
    let outcome = action::finish(turn, &frame, Vec::new()).await?;
    forms::report(turn, &frame, outcome).await
}

async fn scroll_inside(turn: &Turn, target: &Target, step: &Step) -> Result<Done> {
    let distance = [step.dx, step.dy].map(|pixels| json!(pixels.unwrap_or_default()));
    let target = (target.required()?, FrameUse::See);
    let (frame, Labelled { label }) =
        Attempts::default().prepare(turn, target, "prepareScrollInside", &distance).await?;
    action::commit(turn, &frame, FrameUse::See, format!("Scrolled in {label}"))?;
    let outcome = action::finish(turn, &frame, Vec::new()).await?;
    aftermath::report(turn, Some((&frame, &outcome))).await
}

/// The vault fills a secret. This only finds its field a label, so that the step can be saved.
async fn label_field(turn: &Turn, step: &Step) -> Result<Done> {
    let (frame, element) = turn.find(Locator::parse(step.uid.as_deref().unwrap_or_default())).await?;
    let page = outline::observe(turn, Depth::Whole).await?;
    turn.progress.lock().aiming.naming = page.outline.name(step.action, (frame.document, element), &Census::default());
    let title = turn.tab.state.lock().title.clone();
    let (result, location) = aftermath::describe(turn, title).await;
    turn.done(&result, location)
}
