//! `page_snapshot`.

use std::sync::Arc;

use sctl_api::{
    Error, FrameUse,
    ops::page::read::{Detail, PageSnapshot, PageState, Reading},
};
use serde_json::json;

use super::{
    diff, finish,
    gather::{self, Gathered, Wanted},
    history::{Document, Snapshot, Subject},
    layout,
    lines::Lines,
    paging::{self, Cursor, Source},
    records::DocumentKey,
    select,
};
use crate::{
    Done,
    fault::{Fleeting, Result},
    frame::Frame,
    tools::screenshot,
    turn::Turn,
    window,
};

pub async fn run(turn: &Turn, arguments: &PageSnapshot) -> Result<Done> {
    let PageSnapshot { extent, detail, query, diff, urls } = arguments;
    let cursor = extent.after.as_deref().map(str::parse).transpose()?;
    let main = turn.main().await?;
    if let Some(cursor) = cursor {
        return resume(turn, &main, cursor, extent.max_bytes()).await;
    }

    window::sample(&turn.tab, &main).await?;
    let full = *detail == Detail::Full;
    let wanted = Wanted { urls: *urls, boxes: full, ..Wanted::default() };
    let Gathered { capture, frames, layout, .. } = gather::page(turn, &main, extent.root.as_deref(), wanted).await?;
    let (image, scale) = if full { Some(screenshot::viewport(turn).await?) } else { None }.unzip();
    let whole = Arc::new(layout::lay_out(&capture));
    drop(capture);

    let subject = Subject { viewer: turn.context.viewer.clone(), page: main.document, root: extent.root.clone() };
    let (tag, last) = {
        let history = &mut turn.tab.reader.lock().history;
        (history.next_tag(&turn.tab.channel), history.last(&subject))
    };
    let narrow = |lines: Arc<Lines>| {
        let lines = if *detail == Detail::Outline { Arc::new(select::outline(&lines)) } else { lines };
        query.as_ref().map_or_else(|| lines.clone(), |query| Arc::new(select::matching(&lines, query)))
    };
    let (view, if_empty) = match last.clone().filter(|_| *diff) {
        Some(last) => (Arc::new(diff::compare(&narrow(last), &narrow(whole.clone()))), "(no changes)"),
        None => (narrow(whole.clone()), if query.is_some() { "(no match)" } else { "" }),
    };

    let printer = Printer { turn, lines: &view, frames: &frames, tag };
    let mut piece = paging::piece(&printer, Cursor::default(), extent.max_bytes());
    if piece.text.is_empty() {
        piece.text = if_empty.into();
    }
    let delta =
        full.then(|| super::delta::compare(last.as_deref(), &whole, &|document, id| printer.reference(document, id)));
    let changes = last.filter(|_| full && !diff).and_then(|last| {
        diff::summarize(&diff::compare(&last, &whole), &|document, id| printer.reference(document, id))
    });
    let unfinished = piece.next.map(|_| view.clone());
    let resized = turn.tab.state.lock().window.take_change();
    let window = if full && resized.is_none() { Some(main.call("windowLayout", json!([])).await?) } else { resized };
    let page_state = window.map(|layout| {
        let (url, title) = (main.location().url, turn.tab.state.lock().title.clone());
        PageState { url, title, layout, resized: resized.is_some() }
    });
    let mut done =
        finish(turn, &main, piece, Reading { changes, diff: delta, layout, scale, page_state, ..Reading::default() })?;
    done.reply.image = image;

    let name = |frame: &Frame| Document { frame: frame.id.clone(), key: frame.document, location: frame.location() };
    let documents = frames.iter().filter(|frame| frame.document != main.document).map(name).collect();
    turn.tab.reader.lock().history.add(Snapshot { subject, tag, whole, unfinished, documents });
    Ok(done)
}

/// Continues the snapshot as it was taken, so that its pieces fit together whatever the page has done since.
async fn resume(turn: &Turn, main: &Frame, cursor: Cursor, max_bytes: usize) -> Result<Done> {
    let outdated = || Error::invalid("after is from a snapshot that is no longer kept; take a new one without after");
    let snapshot = turn.tab.reader.lock().history.tagged(cursor.tag, main.document).ok_or_else(outdated)?;
    let lines = snapshot.unfinished.as_ref().filter(|lines| cursor.line < lines.all().len()).ok_or_else(outdated)?;
    let mut frames = vec![main.clone()];
    for Document { frame, key, location } in &snapshot.documents {
        turn.context.gate.frame(&main.location(), location, FrameUse::See).map_err(|_| outdated())?;
        if turn.tab.state.lock().document(frame) == Some(*key) {
            frames.extend(Frame::open(&turn.tab, frame).await.unless_gone()?);
        }
    }
    let piece = paging::piece(&Printer { turn, lines, frames: &frames, tag: cursor.tag }, cursor, max_bytes);
    finish(turn, main, piece, Reading::default())
}

struct Printer<'a> {
    turn: &'a Turn,
    lines: &'a Lines,
    frames: &'a [Frame],
    tag: u32,
}

impl Printer<'_> {
    /// An element of a document that is gone gets a ref that is stale from the start.
    fn reference(&self, document: DocumentKey, id: u32) -> u64 {
        let frame = self.frames.iter().find(|frame| frame.document == document);
        frame.map_or_else(|| (self.turn.tab.options.next_ref)(), |frame| frame.reference(id))
    }
}

impl Source for Printer<'_> {
    fn line_count(&self) -> usize {
        self.lines.all().len()
    }

    fn print(&self, line: usize, out: &mut String) {
        self.lines.print(line, usize::MAX, &|document, id| self.reference(document, id), out);
    }

    fn tag(&self, _: usize) -> u32 {
        self.tag
    }
}
