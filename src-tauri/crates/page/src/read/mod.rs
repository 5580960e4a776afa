//! Snapshots, Markdown, and what an action changed.
//!
//! `gather`, `probes` and `listeners` talk to the browser. The agent's facts then go through `records`, and either `layout`,
//! `select` and `diff`, or `article` and `markdown`; none of those does any I/O.

mod article;
mod content;
mod delta;
mod diff;
mod gather;
mod history;
mod layout;
mod lines;
mod listeners;
mod markdown;
pub(crate) mod outline;
mod paging;
mod probes;
mod recall;
mod records;
mod select;
mod snapshot;
#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};

use sctl_api::{
    Request,
    ops::page::read::{PageRead, PageSnapshot, Reading},
};

pub(crate) use self::probes::reveal;
use self::{paging::Piece, records::Capture};
use crate::{Done, fault::Result, frame::Frame, turn::Turn};

/// What is remembered of a tab until it is detached.
#[derive(Default)]
pub(crate) struct State {
    history: history::History,
    listeners: listeners::Listeners,
    outline: Option<outline::Remembered>,
}

/// Runs the request, if it is for one of the reading tools.
pub(crate) async fn run(turn: &Turn, request: &Request) -> Option<Result<Done>> {
    if let Some(arguments) = request.get::<PageSnapshot>() {
        return Some(snapshot::run(turn, arguments).await);
    }
    Some(content::run(turn, request.get::<PageRead>()?).await)
}

/// An action's `changes`, from what `collectChanges` gave in each frame. The caller has asked the gate.
pub(crate) fn changes(collected: &[(&Frame, &str)]) -> Option<String> {
    let mut changes = lines::Lines::default();
    for (frame, facts) in collected {
        let Some((old, new)) = facts.strip_prefix('\n').map(|new| ("", new)).or(facts.split_once("\n\n")) else {
            continue;
        };
        let [old, new] = [old, new].map(|facts| layout::lay_out(&Capture::shallow(frame.document, facts)));
        let found = diff::compare(&old, &new);
        found.all().iter().for_each(|line| changes.copy(&found, *line));
    }
    diff::summarize(&changes, &|document, id| {
        collected.iter().find(|(frame, _)| frame.document == document).map_or(0, |(frame, _)| frame.reference(id))
    })
}

/// Ends a call with a piece of text from the document in `main`.
fn finish(turn: &Turn, main: &Frame, piece: Piece, reading: Reading) -> Result<Done> {
    // The page may have moved while it was read.
    turn.allow(main, sctl_api::FrameUse::See)?;
    let location = main.location();
    let reading = Reading {
        tab_id: turn.tab.id,
        url: location.url.clone(),
        title: turn.tab.state.lock().title.clone(),
        next: piece.next.map(|next| next.to_string()),
        ..reading
    };
    let mut done = turn.done(&reading, location)?;
    done.reply.text = Some(piece.text);
    Ok(done)
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
