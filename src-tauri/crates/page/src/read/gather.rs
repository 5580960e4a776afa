//! Gathers the facts of a document and of the frames in it.

use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use sctl_api::ops::page::{Locator, read::Layout};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::{
    listeners::{self, Check},
    probes,
    records::{Capture, frame_ids},
};
use crate::{
    fault::{Fault, Result},
    frame::Frame,
    turn::Turn,
};

/// A frame in another process may hang while its page is well. Once it has answered, it gets the call's whole time.
const FRAME_ANSWERS_WITHIN: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Wanted {
    /// Text and formatting, for Markdown, instead of roles and names.
    pub content: bool,
    pub urls: bool,
    pub boxes: bool,
    /// With the containers that labels need.
    pub outline: bool,
    /// Without looking for click listeners.
    pub quick: bool,
}

pub struct Gathered {
    pub capture: Capture,
    /// Every document that was read.
    pub frames: Vec<Frame>,
    pub layout: Option<Layout>,
    /// The document is the browser's own page about a failed load.
    failed: bool,
}

#[derive(Deserialize)]
struct Facts {
    facts: String,
    title: String,
    #[serde(default)]
    failed: bool,
    layout: Option<Layout>,
}

/// Reads the page of `main`, or only the element that `root` names.
pub async fn page(turn: &Turn, main: &Frame, root: Option<&str>, wanted: Wanted) -> Result<Gathered> {
    turn.waiting("the page is still being read; if it is very large, give a root");
    let Some(root) = root else { return document(turn, main.clone(), None, wanted).await };
    let (frame, element) = turn.find(Locator::parse(root)).await?;
    if frame.document == main.document {
        return document(turn, frame, Some(element), wanted).await;
    }
    let title = main.call("title", json!([]));
    let gathered = document(turn, frame, Some(element), Wanted { boxes: false, ..wanted }).await?;
    let title = title.await?;
    turn.tab.state.lock().title = title;
    Ok(gathered)
}

pub fn document(turn: &Turn, frame: Frame, root: Option<u32>, wanted: Wanted) -> BoxFuture<'_, Result<Gathered>> {
    Box::pin(async move {
        let Facts { facts, title, failed, layout } = facts(turn, &frame, root, wanted).await?;
        if frame.is_main() {
            turn.tab.state.lock().title = title;
        }
        let ids = frame_ids(&facts);
        // Boxes are of the main viewport, which a frame's agent knows nothing of.
        let children = join_all(ids.iter().map(|id| child(turn, &frame, *id, Wanted { boxes: false, ..wanted }))).await;

        let mut capture = Capture { document: frame.document, facts, frames: Default::default() };
        let mut frames = vec![frame];
        for (id, child) in ids.into_iter().zip(children) {
            let child = match child {
                Err(Fault::Lost) => return Err(Fault::Lost),
                child => child.ok().flatten(),
            };
            frames.extend(child.iter().flat_map(|child| child.frames.clone()));
            capture.frames.insert(id, child.map(|child| child.capture));
        }
        Ok(Gathered { capture, frames, layout, failed })
    })
}

async fn child(turn: &Turn, parent: &Frame, iframe: u32, wanted: Wanted) -> Result<Option<Gathered>> {
    let answering = async {
        let Some(frame) = parent.child(iframe).await?.filter(|frame| turn.shows(frame)) else { return Ok(None) };
        if frame.session != parent.session {
            frame.call::<serde::de::IgnoredAny>("title", json!([])).await?;
        }
        Result::<_>::Ok(Some(frame))
    };
    let Ok(frame) = timeout(FRAME_ANSWERS_WITHIN, answering).await else { return Ok(None) };
    let Some(frame) = frame? else { return Ok(None) };
    Ok(Some(document(turn, frame, None, wanted).await?).filter(|gathered| !gathered.failed))
}

/// On a document that has been read before, this is one round trip. It walks again only if a probe finds news.
async fn facts(turn: &Turn, frame: &Frame, root: Option<u32>, wanted: Wanted) -> Result<Facts> {
    let walk = || frame.call::<Facts>("gather", json!([root, wanted]));
    let check =
        if wanted.content || wanted.quick { Check::Done } else { listeners::before_walk(turn, frame, root).await? };
    let (walked, roots) = (walk(), probes::roots(frame));
    let facts = walked.await?;
    let whole = (root.is_none() && !wanted.content && !wanted.quick).then_some(&*facts.facts);
    let mut news = listeners::after_walk(turn, frame, check, whole).await?;
    news |= probes::follow(turn, frame, roots.await?).await?;
    if news { walk().await } else { Ok(facts) }
}
