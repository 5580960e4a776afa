//! `verify`, `explain`, and one look for `watch_until`.

use sctl_api::{
    ops::flow::{Explain, ExplainKind, Explained, Verified, Verify, VerifyKind, WatchKind, WatchUntil, Watched},
    text,
};
use sctl_flow::outline::Fact;
use serde_json::json;

use crate::{
    Done, debug,
    fault::Result,
    read::outline::{self, Depth, Observation, rectangle},
    turn::Turn,
};

const MOST_IN_REGION: usize = 100;

/// The node that a ref means, if it is in the tree.
fn node<'a>(turn: &Turn, page: &'a Observation, uid: &str) -> Option<&'a Fact> {
    let state = turn.tab.state.lock();
    let (frame, element) = state.find_ref(uid.strip_prefix('e')?.parse().ok()?)?;
    let element = (state.document(frame)?, element);
    page.outline.facts().find(|fact| fact.element == Some(element))
}

fn missing(uid: &str) -> String {
    format!("uid {} not found", text::label(uid, 40))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text::label(text, 200))
}

pub async fn verify(turn: &Turn, Verify { kind, uid, expected }: &Verify) -> Result<Done> {
    let (uid, expected) = (uid.as_deref().unwrap_or_default(), expected.as_deref().unwrap_or_default());
    let page = outline::observe(turn, Depth::Whole).await?;
    let compare =
        |actual: &str| (actual == expected, format!("{kind} is {}, expected {}", quoted(actual), quoted(expected)));
    let (pass, evidence) = match (kind, node(turn, &page, uid)) {
        (VerifyKind::TextContains, _) => {
            let found = page.outline.mentions(expected);
            (found, format!("text {} {}", quoted(expected), if found { "found" } else { "not found" }))
        }
        (_, None) => (false, missing(uid)),
        (VerifyKind::UidExists, Some(_)) => (true, format!("uid {uid} exists")),
        (VerifyKind::Role, Some(node)) => compare(&node.role),
        (VerifyKind::Name, Some(node)) => compare(&node.name),
        (VerifyKind::Value, Some(node)) => compare(&node.value),
    };
    turn.done(&Verified { pass, evidence }, turn.page())
}

/// The daemon repeats it, so that other calls on the tab get their turn in between.
pub async fn look(turn: &Turn, WatchUntil { kind, value, .. }: &WatchUntil) -> Result<Done> {
    if *kind == WatchKind::Event {
        turn.main().await?;
        let events = debug::recent(&turn.tab, &*turn.context.gate).await;
        return turn.done(&Watched::new(events.iter().any(|event| event.what.matches(value))), turn.page());
    }
    let page = outline::observe(turn, if *kind == WatchKind::Text { Depth::Quick } else { Depth::Whole }).await?;
    let mut facts = page.outline.facts();
    let matched = match kind {
        WatchKind::Text => facts.any(|fact| fact.name.contains(value) || fact.value.contains(value)),
        WatchKind::Role => facts.any(|fact| fact.role == *value),
        WatchKind::Uid => node(turn, &page, value).is_some(),
        WatchKind::Event => false,
    };
    turn.done(&Watched::new(matched), turn.page())
}

pub async fn explain(turn: &Turn, arguments: &Explain) -> Result<Done> {
    let (summary, annotation) = match arguments.kind {
        ExplainKind::Uid => {
            let (page, uid) =
                (outline::observe(turn, Depth::Boxes).await?, arguments.uid.as_deref().unwrap_or_default());
            match node(turn, &page, uid) {
                None => (missing(uid), json!({"uid": uid, "highlight": "none"})),
                Some(Fact { role, name, bounds, .. }) => {
                    let mut annotation = json!({"uid": uid, "highlight": "ring"});
                    bounds.iter().for_each(|bounds| annotation["box"] = rectangle(*bounds));
                    (format!("{role} {} ({uid})", quoted(name)), annotation)
                }
            }
        }
        ExplainKind::Region => {
            let region @ [x, y, width, height] = arguments.region().unwrap_or_default();
            let page = outline::observe(turn, Depth::Boxes).await?;
            let overlaps =
                |[left, top, w, h]: [f64; 4]| left < x + width && x < left + w && top < y + height && y < top + h;
            let inside =
                page.outline.facts().filter_map(|fact| fact.element.filter(|_| fact.bounds.is_some_and(overlaps)));
            let uids =
                inside.take(MOST_IN_REGION).map(|element| page.reference(element)).collect::<Result<Vec<_>>>()?;
            let listed = if uids.is_empty() { "no elements".into() } else { uids.join(", ") };
            (
                format!("region ({x},{y} {width}x{height}): {listed}"),
                json!({"box": rectangle(region), "highlight": "region"}),
            )
        }
        ExplainKind::Diff => {
            turn.main().await?;
            let [added, removed, changed] = arguments.counts().unwrap_or_default();
            (format!("diff: {added} added, {removed} removed, {changed} changed"), json!({"highlight": "diff"}))
        }
    };
    turn.done(&Explained { summary, annotation }, turn.page())
}
