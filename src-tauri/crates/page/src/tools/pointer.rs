//! `page_click`, `page_hover` and `page_scroll`.

use sctl_api::{
    Code, DataKind, FrameUse,
    ops::page::{Button, PageClick, PageHover, PageScroll, Spot},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    action::{self, Attempt, Attempts, Labelled, Outcome, Reached},
    aftermath,
    input::{self, Mouse, Point},
};
use crate::{
    Done,
    fault::Result,
    frame::{self, Frame},
    read,
    turn::Turn,
};

/// The agent's `Gesture`.
#[derive(Clone, Copy, Serialize)]
pub struct Gesture {
    kind: &'static str,
    presses: u8,
    middle: bool,
}

impl Gesture {
    pub const fn new(kind: &'static str, presses: u8) -> Self {
        Self { kind, presses, middle: false }
    }

    fn purpose(self) -> FrameUse {
        if self.kind == "wheel" { FrameUse::See } else { FrameUse::Act }
    }

    /// Whether the agent begins an action when it has aimed.
    fn begins(self) -> bool {
        !matches!(self.kind, "survey" | "drop")
    }
}

#[derive(Deserialize)]
struct Sighting {
    #[serde(flatten)]
    point: Point,
    label: String,
    frame: Option<u32>,
    #[serde(default)]
    editable: bool,
}

pub struct Aim {
    pub frame: Frame,
    /// In the main frame's viewport.
    pub point: Point,
    pub label: String,
    editable: bool,
    /// The frames around it, each with its `<iframe>` and the point inside that.
    passages: Vec<(Frame, u32, Point)>,
}

pub async fn click(turn: &Turn, arguments: &PageClick) -> Result<Done> {
    let presses = arguments.count.unwrap_or(1);
    let gesture = Gesture { middle: arguments.button == Button::Middle, ..Gesture::new("click", presses) };
    let modifiers = arguments.modifiers.iter().map(|modifier| *modifier as u8).sum();
    let mouse = Mouse { button: arguments.button, modifiers };
    let (frame, outcome) = press(turn, arguments.spot()?, gesture, mouse).await?;
    aftermath::report(turn, Some((&frame, &outcome))).await
}

/// Clicks, trying again for as long as the press would miss.
pub async fn press(turn: &Turn, spot: Spot<'_>, gesture: Gesture, mouse: Mouse) -> Result<(Frame, Outcome)> {
    let mut attempts = Attempts::default();
    loop {
        let aim = aim(turn, &mut attempts, Some(spot), gesture).await?;
        if gesture.middle && aim.editable {
            turn.context.gate.personal(DataKind::Clipboard)?;
        }
        let Some(mut events) = approach(turn, &mut attempts, &aim, mouse).await? else { continue };
        events.extend(
            (1..=gesture.presses).flat_map(|count| [mouse.pressed(aim.point, count), mouse.released(aim.point, count)]),
        );
        action::commit(turn, &aim.frame, FrameUse::Act, format!("Clicked {}", aim.label))?;
        let mut outcome = action::finish(turn, &aim.frame, events).await?;
        if !action::missed(turn, &mut attempts, outcome.missed.take())? {
            return Ok((aim.frame, outcome));
        }
    }
}

pub async fn hover(turn: &Turn, arguments: &PageHover) -> Result<Done> {
    let mut attempts = Attempts::default();
    loop {
        let aim = aim(turn, &mut attempts, Some(arguments.spot()?), Gesture::new("hover", 0)).await?;
        let Some(events) = approach(turn, &mut attempts, &aim, Mouse::default()).await? else { continue };
        action::commit(turn, &aim.frame, FrameUse::Act, format!("Hovered over {}", aim.label))?;
        let outcome = action::finish(turn, &aim.frame, events).await?;
        return aftermath::report(turn, Some((&aim.frame, &outcome))).await;
    }
}

pub async fn scroll(turn: &Turn, arguments: &PageScroll) -> Result<Done> {
    let mut attempts = Attempts::default();
    let (frame, summary, events) = match arguments.target.optional()? {
        Some(locator) => {
            let ready = attempts.prepare(turn, (locator, FrameUse::See), "scrollToElement", &[]);
            let (frame, Labelled { label }) = ready.await?;
            (frame, format!("Scrolled to {label}"), Vec::new())
        }
        None => {
            let aim = aim(turn, &mut attempts, None, Gesture::new("wheel", 0)).await?;
            (aim.frame, "Scrolled".into(), vec![input::wheel(aim.point, arguments.dx, arguments.dy)])
        }
    };
    action::commit(turn, &frame, FrameUse::See, summary)?;
    let outcome = action::finish(turn, &frame, events).await?;
    aftermath::report(turn, Some((&frame, &outcome))).await
}

/// Finds where the pointer must go, through any frames on the way. With no spot, that is the viewport's center.
pub async fn aim(turn: &Turn, attempts: &mut Attempts, spot: Option<Spot<'_>>, gesture: Gesture) -> Result<Aim> {
    let purpose = gesture.purpose();
    let mut refusals = 0;
    'attempt: loop {
        let (mut frame, mut sighting): (_, Sighting) = match spot {
            Some(Spot::Element(locator)) => {
                let target = (locator, if gesture.begins() { purpose } else { FrameUse::See });
                attempts.prepare(turn, target, "aimAtElement", &[json!(gesture), json!(refusals)]).await?
            }
            Some(Spot::Point(x, y)) => sight(turn, turn.main().await?, Some(Point { x, y }), gesture).await?,
            None => sight(turn, turn.main().await?, None, gesture).await?,
        };
        while let Some(iframe) = sighting.frame {
            let unreachable = || Code::PageNotAutomatable.error("the point lies in a frame that cannot be reached");
            let child = frame.child(iframe).await?.ok_or_else(unreachable)?;
            (frame, sighting) = sight(turn, child, Some(sighting.point), gesture).await?;
        }
        turn.allow(&frame, purpose)?;

        let mut point = sighting.point;
        let mut inner = frame.id.clone();
        let mut passages = Vec::new();
        while let Some((parent, iframe)) = frame::owner(&turn.tab, &inner).await? {
            // Scrolling again in the frame may help, so the parent is not given long.
            let attempt = parent.call("passOut", json!([iframe, point, attempts.patience() / 4])).await?;
            let Some(outer) = attempts.note(turn, attempt)? else {
                refusals += 1;
                continue 'attempt;
            };
            passages.push((parent.clone(), iframe, point));
            (point, inner) = (outer, parent.id);
        }
        return Ok(Aim { frame, point, label: sighting.label, editable: sighting.editable, passages });
    }
}

async fn sight(turn: &Turn, frame: Frame, point: Option<Point>, gesture: Gesture) -> Result<(Frame, Sighting)> {
    turn.allow(&frame, gesture.purpose())?;
    if gesture.middle || has_frames(turn) {
        // A closed shadow root may hide a field or a frame at the point.
        read::reveal(&frame).await?;
    }
    if gesture.begins() {
        action::enter(turn, &frame);
    }
    let sighting = frame.call("aimAtPoint", json!([point, gesture])).await?;
    Ok((frame, sighting))
}

/// The events that bring the pointer to its place, or `None` if the call must aim again.
///
/// An agent can stop a press only in its own document, and the browser picks the document by the last picture that
/// it drew. So on a page with frames the pointer goes ahead, and the press follows only if it came to the right one.
pub async fn approach(
    turn: &Turn,
    attempts: &mut Attempts,
    aim: &Aim,
    mouse: Mouse,
) -> Result<Option<Vec<input::Input>>> {
    let events = vec![mouse.moved(aim.point)];
    if !has_frames(turn) {
        return Ok(Some(events));
    }
    turn.allow(&aim.frame, FrameUse::Act)?;
    action::send(turn, events).await?;
    for (parent, iframe, point) in &aim.passages {
        let attempt = parent.call("passOut", json!([iframe, point, 0])).await?;
        if attempts.note::<Point>(turn, attempt)?.is_none() {
            return Ok(None);
        }
    }
    let Reached { hovered, .. } = aim.frame.call("progress", json!([])).await?;
    if hovered {
        return Ok(Some(Vec::new()));
    }
    let unmet = "the element is obscured by another frame, or its own is rotated".into();
    attempts.note(turn, Attempt::Unmet { unmet, hidden: false })
}

pub fn has_frames(turn: &Turn) -> bool {
    turn.tab.state.lock().frames.len() > 1
}
