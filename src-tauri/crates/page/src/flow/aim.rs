//! From a label to an element that is ready to be acted on.

use std::time::Duration;

use sctl_api::{
    Code, Error, FrameUse,
    ops::{flow::Action, page::Label, trace::Rectangle},
    text,
};
use sctl_flow::outline::{Element, Naming, Outline};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    fault::{Fault, Result},
    frame::Frame,
    read::outline::{self, Depth, Observation},
    turn::Turn,
};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// A step's control gets at least this long to stop moving or to be uncovered.
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

/// What a call has found out about its target. It outlives the call's attempts.
#[derive(Default)]
pub(crate) struct Aiming {
    began: Option<Instant>,
    /// The target is from the last outline, which the agent has yet to check.
    unchecked: bool,
    /// The last attempt found the target, but did not get to act on it.
    pub(super) refused: bool,
    /// The page's URL before the action.
    pub(super) from: String,
    pub(super) secret: bool,
    pub(super) caret: Option<Caret>,
    /// The target's ref, and its box if it is in the main frame.
    pub(super) spot: Option<(u64, Option<Rectangle>)>,
    pub(super) scene: Option<(u64, Scene)>,
    /// The target's label, if it has been found already.
    pub(super) naming: Option<Naming>,
}

/// Where keys go in the focused field's text, unless that is at its end.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Caret {
    OverAll,
    Inside,
}

/// What it takes to give the target a label.
#[derive(Deserialize)]
pub(super) struct Scene {
    pub facts: String,
    pub element: u32,
    pub partial: bool,
}

/// A call's wait for something to appear on the page.
pub(super) struct Patience {
    until: Instant,
    looked: Instant,
}

impl Patience {
    pub fn of(turn: &Turn) -> Self {
        let began = *turn.progress.lock().aiming.began.get_or_insert_with(Instant::now);
        Self { until: began + turn.context.manner.patience, looked: Instant::now() }
    }

    /// Waits for the next look, or fails with `error` if the last one has been taken.
    pub async fn bear(&mut self, turn: &Turn, error: Error) -> Result<()> {
        if self.looked >= self.until {
            return Err(error.into());
        }
        turn.waiting(error.message);
        // On a large page, looking must leave the page time to work.
        sleep(LOOK_EVERY.max(self.looked.elapsed()).min(self.until - Instant::now())).await;
        self.looked = Instant::now();
        Ok(())
    }
}

/// The frame of the element that `label` means, and its number there. [`attend`] must follow.
pub(crate) async fn bind(turn: &Turn, label: Label<'_>, purpose: FrameUse) -> Result<(Frame, u32)> {
    let manner = &turn.context.manner;
    let action = manner.action.unwrap_or(Action::Scroll);
    let began = turn.progress.lock().aiming.began;
    let mut patience = Patience::of(turn);
    let main = turn.main().await?;
    let is_overdue = began.is_some_and(|began| began.elapsed() > manner.patience.max(LEAST_PATIENCE));
    if let Some(last) = outline::remembered(turn, &main).filter(|_| began.is_none())
        && let Ok(bound) = last.outline.bind(action, label)
        && (bound.is_plain || last.depth != Depth::Quick)
        && !bound.by_value
    {
        turn.progress.lock().aiming.unchecked = true;
        return Ok((main, bound.element.1));
    }
    loop {
        match find_all(turn, &[(action, &manner.verb, label)]).await? {
            Ok(_) if manner.in_flow && is_overdue && turn.progress.lock().aiming.refused => {
                return Err(Code::Timeout.error(turn.progress.lock().unmet.clone()).into());
            }
            Ok((page, elements)) => {
                let frame = page.frame(elements[0])?;
                turn.allow(frame, purpose)?;
                return Ok((frame.clone(), elements[0].1));
            }
            // A page tool has just been shown the page, so a tie is there to stay.
            Err((_, error)) if error.code == Code::TargetAmbiguous && !manner.in_flow => return Err(error.into()),
            Err((_, error)) => {
                turn.progress.lock().aiming.refused = false;
                patience.bear(turn, error).await?;
            }
        }
    }
}

/// The page with each label's element, or the index of the first label that has none.
pub(super) type Found = std::result::Result<(Observation, Vec<Element>), (usize, Error)>;

/// Binds labels, each with its action and what errors call that, against one fresh look at the page.
pub(super) async fn find_all(turn: &Turn, labels: &[(Action, &str, Label<'_>)]) -> Result<Found> {
    let bind_all = |outline: &Outline| {
        let bind = |(index, (action, verb, label)): (usize, &(Action, &str, Label<'_>))| {
            outline.bind(*action, *label).map_err(|unbound| (index, under_dialog(outline, unbound.error(verb, *label))))
        };
        labels.iter().enumerate().map(bind).collect::<std::result::Result<Vec<_>, _>>()
    };
    let needs_all = labels.iter().any(|(.., label)| label.near.is_some());
    let mut page = outline::observe(turn, if needs_all { Depth::Whole } else { Depth::Quick }).await?;
    let mut bound = bind_all(&page.outline);
    if !needs_all && !bound.as_ref().is_ok_and(|bound| bound.iter().all(|bound| bound.is_plain)) {
        page = outline::observe(turn, Depth::Whole).await?;
        bound = bind_all(&page.outline);
    }
    Ok(bound.map(|bound| (page, bound.iter().map(|bound| bound.element).collect())))
}

fn under_dialog(outline: &Outline, error: Error) -> Error {
    match outline.sole_dialog().filter(|_| error.code == Code::NotFound) {
        Some(title) => {
            error.code.error(format!("{} (the dialog “{}” covers the page)", error.message, text::label(title, 80)))
        }
        None => error,
    }
}

/// Calls the agent's `function` that makes an action ready. `None` if `label` must be bound again.
pub(crate) async fn attend<T: DeserializeOwned>(
    turn: &Turn,
    frame: &Frame,
    label: Option<Label<'_>>,
    function: &str,
    arguments: Value,
) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Attended<T> {
        result: Option<T>,
        /// Present once the action is ready.
        waited: Option<bool>,
        #[serde(default)]
        secret: bool,
        caret: Option<Caret>,
        scene: Option<Scene>,
        spot: Option<(u32, Rectangle)>,
    }
    let manner = &turn.context.manner;
    let wishes = json!({
        "recheck": std::mem::take(&mut turn.progress.lock().aiming.unchecked),
        "brief": manner.brief,
        "uncovered": manner.in_flow && matches!(manner.action, Some(Action::Fill | Action::Type | Action::Select)),
        "traced": manner.action.is_some(),
        "cue": manner.cue,
    });
    let (from, target) = (turn.page().url, arguments[0].as_u64());
    let Attended { result, waited, secret, caret, scene, spot } =
        match frame.call("attend", json!([wishes, function, arguments])).await {
            Err(Fault::Failed(error)) if error.code == Code::StaleRef && label.is_some() => return Ok(None),
            attended => attended?,
        };
    let spot = spot.map(|(element, bounds)| (frame.reference(element), frame.is_main().then_some(bounds)));
    {
        let aiming = &mut turn.progress.lock().aiming;
        (aiming.spot, aiming.caret) = (spot, caret);
        (aiming.from, aiming.scene) = (from, scene.map(|scene| (frame.document, scene)));
        (aiming.secret, aiming.refused) = (aiming.secret || secret, result.is_some());
    }
    // A list that is scrolled or sorted often keeps its elements, and changes what they stand for.
    if let Some(label) = label.filter(|_| waited == Some(true)) {
        let found = find_all(turn, &[(manner.action.unwrap_or(Action::Scroll), "", label)]).await?;
        let is_same = |(document, element): Element| (document, Some(element.into())) == (frame.document, target);
        if !found.is_ok_and(|(_, elements)| is_same(elements[0])) {
            return Ok(None);
        }
    }
    Ok(result)
}
