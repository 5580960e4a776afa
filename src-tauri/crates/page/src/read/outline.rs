//! The page as an [`Outline`], which labels are bound against.

use std::sync::Arc;

use sctl_api::FrameUse;
use sctl_flow::outline::{Census, Element, Fact, Outline, TEXT};
use serde_json::{Value, json};

use super::{
    gather::{self, Wanted},
    lines::Lines,
    records::{Capture, DocumentKey, LINE_FEED, Nodes, TAB, TEXT_CELL, Tree},
};
use crate::{
    fault::{Fault, Result},
    frame::Frame,
    turn::Turn,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Without asking which plain elements the page listens to, which takes several round trips on a new document.
    Quick,
    /// All that a snapshot knows.
    Whole,
    /// And the boxes of what is in view.
    Boxes,
}

/// The last outline of a page that has no frames.
#[derive(Clone)]
pub(crate) struct Remembered {
    pub document: DocumentKey,
    pub outline: Arc<Outline>,
    pub depth: Depth,
}

pub(crate) struct Observation {
    pub outline: Arc<Outline>,
    frames: Vec<Frame>,
}

impl Observation {
    pub fn frame(&self, (document, _): Element) -> Result<&Frame> {
        self.frames.iter().find(|frame| frame.document == document).ok_or(Fault::Gone)
    }

    pub fn reference(&self, element: Element) -> Result<String> {
        Ok(format!("e{}", self.frame(element)?.reference(element.1)))
    }
}

pub(crate) async fn observe(turn: &Turn, depth: Depth) -> Result<Observation> {
    let main = turn.main().await?;
    // The agent checks its own last outline, which is this one even if the answer is never read.
    turn.tab.reader.lock().outline = None;
    let wanted =
        Wanted { outline: true, quick: depth == Depth::Quick, boxes: depth == Depth::Boxes, ..Wanted::default() };
    let gathered = gather::document(turn, main.clone(), None, wanted).await?;
    turn.allow(&main, FrameUse::See)?;
    let outline = Arc::new(of(&gathered.capture));
    if gathered.capture.frames.is_empty() {
        turn.tab.reader.lock().outline = Some(Remembered { document: main.document, outline: outline.clone(), depth });
    }
    Ok(Observation { outline, frames: gathered.frames })
}

pub(crate) fn remembered(turn: &Turn, main: &Frame) -> Option<Remembered> {
    turn.tab.reader.lock().outline.clone().filter(|last| last.document == main.document)
}

/// Of facts that an action has gathered.
pub(crate) fn of_scene(document: DocumentKey, facts: &str) -> Outline {
    of(&Capture::shallow(document, facts))
}

/// The last snapshot of a whole page, whose names can be counted later.
pub(crate) struct LastSnapshot(Arc<Lines>);

impl LastSnapshot {
    pub fn of(turn: &Turn, page: DocumentKey) -> Option<Self> {
        turn.tab.reader.lock().history.last_whole(page).map(Self)
    }

    pub fn census(&self) -> Census {
        let mut census = Census::default();
        for line in self.0.all() {
            let parts = self.0.parts(line);
            let names = parts.text.split(" | ").chain([parts.name]).filter(|name| !name.is_empty());
            names.for_each(|name| census.add(&name.replace("\\\"", "\""), line.actionable));
        }
        census
    }
}

fn of(capture: &Capture) -> Outline {
    let mut facts = Vec::new();
    add(&mut facts, Tree::new(capture).roots(), 0);
    Outline::new(facts)
}

fn add(facts: &mut Vec<Fact>, nodes: Nodes<'_>, mut depth: usize) {
    let decoded = |text: &str| text.replace(LINE_FEED, "\n").replace(TAB, "\t");
    for node in nodes {
        let record = node.record();
        let is_cell = record.role == TEXT_CELL;
        if is_cell {
            facts.push(Fact { depth, role: "cell".into(), ..Fact::default() });
            depth += 1;
        }
        let level = record.states.split(' ').find_map(|state| state.strip_prefix("level=")?.parse().ok());
        facts.push(Fact {
            depth,
            role: if is_cell || node.is_text() { TEXT } else { record.role }.into(),
            name: decoded(record.name),
            value: decoded(record.value),
            level: level.unwrap_or_default(),
            url: record.url.into(),
            element: record.id.map(|id| (node.document(), id)),
            actionable: record.actionable,
            bounds: bounds(record.bounds),
        });
        depth -= usize::from(is_cell);
        add(facts, node.children(), depth + 1);
    }
}

/// Left, top, width and height.
pub(super) fn bounds(encoded: &str) -> Option<[f64; 4]> {
    encoded.split(',').filter_map(|number| number.parse().ok()).collect::<Vec<_>>().try_into().ok()
}

pub(crate) fn rectangle(bounds: [f64; 4]) -> Value {
    let [x, y, width, height] = bounds.map(|pixels| pixels.round() as i64);
    json!({"x": x, "y": y, "width": width, "height": height})
}
