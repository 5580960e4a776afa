//! Finds the elements that the page listens to for clicks.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{
    probes::{BATCH, NodeId, World, nodes, resolve, tell},
    records::DocumentKey,
};
use crate::{fault::Result, frame::Frame, turn::Turn};

const CLICK_EVENTS: [&str; 7] =
    ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// With more listeners than this a listing is slow, so it is reused for a while if the page looks the same.
const MANY_LISTENERS: usize = 300;
const REUSED_FOR: Duration = Duration::from_secs(30);
/// A handler on more new elements than this is most likely on links or buttons, and is sampled first.
const WIDESPREAD: usize = 128;
/// A sample is this many from each end of the document, and as many from between.
const SAMPLE_PART: usize = 16;

#[derive(Default)]
pub struct Listeners(HashMap<DocumentKey, Known>);

#[derive(Default)]
struct Known {
    /// The document, with its handle in the page's own world.
    document: Option<(NodeId, String)>,
    /// The elements that the agent has been told of, each with the scope in which it was found.
    listening: HashMap<NodeId, NodeId>,
    /// When the document was last listed, if that was slow.
    slow_listing: Option<Instant>,
    /// A digest of the facts of the last walk.
    facts: Option<u64>,
}

/// A document, shadow root or element, and its click listeners in document order.
pub struct Listing {
    scope: NodeId,
    listeners: Vec<Listener>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listener {
    r#type: Box<str>,
    script_id: Box<str>,
    line_number: i64,
    column_number: i64,
    backend_node_id: NodeId,
}

/// How the listeners of a document are kept up to date around a walk of it.
pub enum Check<F> {
    /// They have just been listed, or are not wanted.
    Done,
    /// A listing travels with the walk.
    Alongside(F),
    /// They are listed after the walk, if it shows a change.
    IfChanged,
}

/// Does what must precede a walk of the document, or of `root`.
pub async fn before_walk(
    turn: &Turn,
    frame: &Frame,
    root: Option<u32>,
) -> Result<Check<impl Future<Output = Listing> + use<>>> {
    let (document, slow_listing) = with_known(turn, frame, |known| (known.document.clone(), known.slow_listing));
    match document.filter(|_| root.is_none()) {
        Some(_) if slow_listing.is_some_and(|at| at.elapsed() < REUSED_FOR) => Ok(Check::IfChanged),
        Some((node, object)) => Ok(Check::Alongside(list(frame, node, &object))),
        None => find_first(turn, frame, root).await.map(|()| Check::Done),
    }
}

/// Ends the check, given the walk's facts if it was of the whole document. Says whether a walk would now differ.
pub async fn after_walk(
    turn: &Turn,
    frame: &Frame,
    check: Check<impl Future<Output = Listing>>,
    facts: Option<&str>,
) -> Result<bool> {
    let digest = facts.map(super::digest);
    let (document, same) = with_known(turn, frame, |known| {
        (known.document.clone(), digest.is_some_and(|digest| known.facts.replace(digest) == Some(digest)))
    });
    let listing = match (check, document) {
        (Check::Alongside(listing), _) => listing.await,
        (Check::IfChanged, Some((node, object))) if !same => list(frame, node, &object).await,
        _ => return Ok(false),
    };
    update(turn, frame, &[listing]).await
}

/// Lists the listeners in these shadow roots. Says whether a walk would now differ.
pub async fn find_in_roots(turn: &Turn, frame: &Frame, roots: &[NodeId]) -> Result<bool> {
    let list_root = async |root: &NodeId| {
        let object = resolve(frame, *root, World::Page).await?;
        let listing = list(frame, *root, &object);
        frame.release(&object);
        Some(listing.await)
    };
    let mut listings = Vec::new();
    for batch in roots.chunks(BATCH) {
        listings.extend(join_all(batch.iter().map(&list_root)).await.into_iter().flatten());
    }
    Ok(!listings.is_empty() && update(turn, frame, &listings).await?)
}

async fn find_first(turn: &Turn, frame: &Frame, root: Option<u32>) -> Result<()> {
    let Some(scope) = nodes(frame, "scopeOf", root.into()).await?.pop() else { return Ok(()) };
    let Some(object) = resolve(frame, scope.backend_node_id, World::Page).await else { return Ok(()) };
    let listing = list(frame, scope.backend_node_id, &object);
    match root {
        Some(_) => frame.release(&object),
        None => with_known(turn, frame, |known| known.document = Some((scope.backend_node_id, object))),
    }
    update(turn, frame, &[listing.await]).await.map(drop)
}

/// Queues a listing now. Chrome lists the listeners of the world that `object` is from. `pierce` would add those of
/// shadow roots, but Chrome 156 then files a node's wrapper under the wrong world, and the tab crashes soon after.
fn list(frame: &Frame, scope: NodeId, object: &str) -> impl Future<Output = Listing> + Send + use<> {
    #[derive(Default, Deserialize)]
    struct Listed {
        listeners: Vec<Listener>,
    }
    let sent = frame.send::<Listed>("DOMDebugger.getEventListeners", json!({"objectId": object, "depth": -1}));
    async move {
        // If the document is gone, the walk says so.
        let mut listeners = sent.await.unwrap_or_default().listeners;
        listeners.retain(|listener| CLICK_EVENTS.contains(&&*listener.r#type));
        Listing { scope, listeners }
    }
}

/// Tells the agent of the listeners that came and went. Says whether a walk would now differ.
async fn update(turn: &Turn, frame: &Frame, listings: &[Listing]) -> Result<bool> {
    let scopes: HashSet<_> = listings.iter().map(|listing| listing.scope).collect();
    let found = || listings.iter().flat_map(|listing| listing.listeners.iter().map(|found| (found, listing.scope)));
    let now: HashMap<_, _> = found().map(|(listener, scope)| (listener.backend_node_id, scope)).collect();
    let (gained, lost): (Vec<_>, Vec<_>) = with_known(turn, frame, |known| {
        if known.document.as_ref().is_some_and(|(document, _)| scopes.contains(document)) {
            known.slow_listing = (now.len() > MANY_LISTENERS).then(Instant::now);
        }
        let gained =
            found().map(|(listener, _)| listener).filter(|new| !known.listening.contains_key(&new.backend_node_id));
        let lost = known.listening.iter().filter(|(node, scope)| scopes.contains(scope) && !now.contains_key(node));
        (gained.collect(), lost.map(|(node, _)| *node).collect())
    });
    let mut news = !lost.is_empty() && frame.call("forgetListeners", json!([lost])).await?;
    with_known(turn, frame, |known| lost.iter().for_each(|node| _ = known.listening.remove(node)));

    let tell_of = async |nodes: &[NodeId]| {
        let mut news = false;
        for batch in nodes.chunks(BATCH) {
            news |= tell(frame, batch).await?;
            with_known(turn, frame, |known| known.listening.extend(batch.iter().map(|node| (*node, now[node]))));
        }
        Result::<_>::Ok(news)
    };
    let (widespread, rare): (Vec<_>, Vec<_>) =
        by_handler(&gained).into_iter().partition(|nodes| nodes.len() > WIDESPREAD);
    news |= tell_of(&rare.concat()).await?;
    for nodes in widespread {
        // What a sample passes over stays new, so the next listing samples it.
        if tell_of(&sample(&nodes)).await? {
            news = true;
            tell_of(&nodes).await?;
        }
    }
    Ok(news)
}

/// Every `onclick` attribute is a script of its own, so scripts with one listener count as one handler.
fn by_handler(listeners: &[&Listener]) -> Vec<Vec<NodeId>> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    listeners.iter().for_each(|listener| *uses.entry(&listener.script_id).or_default() += 1);
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for Listener { script_id, line_number, column_number, backend_node_id, .. } in listeners {
        let handler = (uses[&**script_id] > 1).then_some((script_id, line_number, column_number));
        groups.entry(handler).or_default().push(*backend_node_id);
    }
    groups.into_values().collect()
}

/// The controls around a long list lie at its ends. The picks in between are irregular, to fall on every column.
fn sample(nodes: &[NodeId]) -> Vec<NodeId> {
    let ends = nodes.iter().take(SAMPLE_PART).chain(nodes.iter().rev().take(SAMPLE_PART));
    let between = (0..SAMPLE_PART).map(|pick| &nodes[super::digest((pick, nodes.len())) as usize % nodes.len()]);
    ends.chain(between).copied().collect()
}

fn with_known<T>(turn: &Turn, frame: &Frame, work: impl FnOnce(&mut Known) -> T) -> T {
    let live: HashSet<_> = turn.tab.state.lock().frames.values().map(|frame| frame.document).collect();
    let documents = &mut turn.tab.reader.lock().listeners.0;
    documents.retain(|document, _| live.contains(document));
    work(documents.entry(frame.document).or_default())
}
