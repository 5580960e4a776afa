//! `page_drag`.

use std::sync::atomic::{AtomicBool, Ordering};

use sctl_api::{
    FrameUse,
    ops::page::{Locator, PageDrag, Spot},
};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{
    Undo,
    action::{self, Attempts, Reached},
    aftermath,
    input::{Input, Mouse, Point},
    pointer::{self, Aim, Gesture},
};
use crate::{Done, fault::Result, turn::Turn};

/// Libraries start a drag only after this much movement, in CSS pixels.
const START_DISTANCE: f64 = 12.0;
const STEPS: u32 = 6;

pub async fn run(turn: &Turn, arguments: &PageDrag) -> Result<Done> {
    let [from, to] = [&arguments.from, &arguments.to].map(|text| Some(Spot::Element(Locator::parse(text))));
    let mouse = Mouse::default();
    let mut attempts = Attempts::default();
    let goal = pointer::aim(turn, &mut attempts, to, Gesture::new("survey", 0)).await?;

    // Otherwise the system would take over an HTML drag, and follow the person's real mouse.
    turn.tab.command("Input.setInterceptDrags", json!({"enabled": true})).await?;
    let _interception = Undo(|| turn.tab.post(None, "Input.setInterceptDrags", json!({"enabled": false})));
    loop {
        let start = pointer::aim(turn, &mut attempts, from, Gesture::new("drag", 1)).await?;
        let Some(mut events) = pointer::approach(turn, &mut attempts, &start, mouse).await? else { continue };
        events.push(mouse.pressed(start.point, 1));
        action::commit(turn, &start.frame, FrameUse::Act, format!("Dragged {} to {}", start.label, goal.label))?;

        let dropped = AtomicBool::new(false);
        let _button = Undo(|| {
            if !dropped.load(Ordering::Relaxed) {
                turn.tab.post(None, "Input.cancelDragging", json!({}));
                drop(action::send(turn, vec![mouse.dragged(start.point), mouse.released(start.point, 1)]));
            }
        });
        action::send(turn, events).await?;
        let Reached { missed, .. } = start.frame.call("progress", json!([])).await?;
        if missed.is_some() {
            dropped.store(true, Ordering::Relaxed);
            action::finish(turn, &start.frame, vec![mouse.released(start.point, 1)]).await?;
            action::missed(turn, &mut attempts, missed)?;
            continue;
        }

        let release = carry(turn, &start, goal.point, to).await?;
        dropped.store(true, Ordering::Relaxed);
        let outcome = action::finish(turn, &start.frame, release).await?;
        return aftermath::report(turn, Some((&start.frame, &outcome))).await;
    }
}

/// Moves the pressed pointer onto the target, and gives the events that drop there.
async fn carry(turn: &Turn, start: &Aim, heading: Point, to: Option<Spot<'_>>) -> Result<Vec<Input>> {
    let mouse = Mouse::default();
    let html_drag = || turn.tab.state.lock().seen.drag.clone();
    let painted = || start.frame.call::<IgnoredAny>("painted", json!([]));

    let distance = (heading.x - start.point.x).hypot(heading.y - start.point.y);
    let heading = if distance < 1.0 { Point { y: start.point.y + 1.0, ..start.point } } else { heading };
    let lifted = between(start.point, heading, START_DISTANCE / distance.max(1.0));
    for point in [between(start.point, lifted, 0.5), lifted] {
        if html_drag().is_none() {
            action::send(turn, vec![mouse.dragged(point)]).await?;
        }
    }
    painted().await?;

    // Both may not fit the viewport, and lifting an item can shift the others.
    let end = pointer::aim(turn, &mut Attempts::default(), to, Gesture::new("drop", 0)).await?.point;
    for step in 1..=STEPS {
        if html_drag().is_none() {
            action::send(turn, vec![mouse.dragged(between(lifted, end, f64::from(step) / f64::from(STEPS)))]).await?;
        }
    }
    let Some(data) = html_drag() else {
        painted().await?;
        return Ok(vec![mouse.released(end, 1)]);
    };
    for kind in ["dragEnter", "dragOver", "dragOver"] {
        action::send(turn, vec![drag_event(kind, end, &data)]).await?;
        painted().await?;
    }
    Ok(vec![drag_event("drop", end, &data)])
}

fn between(from: Point, to: Point, part: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part }
}

fn drag_event(kind: &str, Point { x, y }: Point, data: &Value) -> Input {
    ("Input.dispatchDragEvent", json!({"type": kind, "x": x, "y": y, "data": data}))
}
