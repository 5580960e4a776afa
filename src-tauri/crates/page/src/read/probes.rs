//! Finds what no script can see, and tells the agent (`agent/src/read/probes.ts`): closed shadow roots, and the
//! elements that the page listens to for clicks. Each is fetched once per document.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use sctl_api::Error;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json, value::RawValue};

use super::records::DocumentKey;
use crate::{
    fault::Result,
    frame::{Evaluation, Frame, Remote},
    turn::Turn,
};

/// CDP's `backendNodeId`.
type NodeId = i64;

const CLICK_EVENTS: [&str; 7] =
    ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// Nodes are fetched this many at a time, so that other tabs' commands get their turn.
const BATCH: usize = 500;
const DEEPEST_CLOSED_ROOT: usize = 32;

#[derive(Default)]
pub struct Listeners(HashMap<DocumentKey, Known>);

#[derive(Default)]
struct Known {
    /// The document, with its handle in the page's own world.
    document: Option<(NodeId, String)>,
    /// The elements that the agent has been told of, each with the scope in which it was found.
    listening: HashMap<NodeId, NodeId>,
}

/// A document, shadow root or element, and the elements in it that have a click listener.
pub struct Listing {
    scope: NodeId,
    listening: Vec<NodeId>,
}

/// Queues, now, a listing of the document's listeners, if it has been listed before.
pub fn list_again(turn: &Turn, frame: &Frame) -> Option<impl Future<Output = Listing> + Send + use<>> {
    let (node, object) = turn.tab.reader.lock().listeners.0.get(&frame.document)?.document.clone()?;
    Some(list(frame, node, &object))
}

/// Tells the agent of the listeners in its document, or below `root`.
pub async fn find_listeners(turn: &Turn, frame: &Frame, root: Option<u32>) -> Result<()> {
    let Some(scope) = nodes(frame, "scopeOf", root.into()).await?.pop() else { return Ok(()) };
    let Some(object) = resolve(frame, scope.backend_node_id, World::Page).await else { return Ok(()) };
    let listing = list(frame, scope.backend_node_id, &object);
    if root.is_some() {
        frame.release(&object);
    }
    update(turn, frame, vec![listing.await]).await?;
    if root.is_none() {
        with_known(turn, frame, |known| known.document = Some((scope.backend_node_id, object)));
    }
    Ok(())
}

/// Chrome lists the listeners of the world that `object` is from. `pierce` would add those of shadow roots and of
/// other worlds, but Chrome 156 then files a node's wrapper under the wrong world, and the tab crashes soon after.
fn list(frame: &Frame, scope: NodeId, object: &str) -> impl Future<Output = Listing> + Send + use<> {
    #[derive(Default, Deserialize)]
    struct Listed {
        listeners: Vec<Listener>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listener {
        r#type: Box<str>,
        backend_node_id: Option<NodeId>,
    }
    let sent = frame.send::<Listed>("DOMDebugger.getEventListeners", json!({"objectId": object, "depth": -1}));
    async move {
        // If the document is gone, the walk says so.
        let listeners = sent.await.unwrap_or_default().listeners.into_iter();
        let for_clicks = listeners.filter(|listener| CLICK_EVENTS.contains(&&*listener.r#type));
        Listing { scope, listening: for_clicks.filter_map(|listener| listener.backend_node_id).collect() }
    }
}

/// Tells the agent of the listeners that came and went. Says whether a walk would now differ.
pub async fn update(turn: &Turn, frame: &Frame, listings: Vec<Listing>) -> Result<bool> {
    let scopes: HashSet<_> = listings.iter().map(|listing| listing.scope).collect();
    let now: HashMap<_, _> =
        listings.iter().flat_map(|listing| listing.listening.iter().map(|node| (*node, listing.scope))).collect();
    let (gained, lost): (Vec<_>, Vec<_>) = with_known(turn, frame, |Known { listening, .. }| {
        let lost = listening.iter().filter(|(node, scope)| scopes.contains(scope) && !now.contains_key(node));
        (
            now.keys().filter(|node| !listening.contains_key(node)).copied().collect(),
            lost.map(|(node, _)| *node).collect(),
        )
    });
    let mut news = !lost.is_empty() && frame.call("forgetListeners", json!([lost])).await?;
    with_known(turn, frame, |known| lost.iter().for_each(|node| _ = known.listening.remove(node)));
    for batch in gained.chunks(BATCH) {
        news |= tell(frame, batch).await?;
        with_known(turn, frame, |known| known.listening.extend(batch.iter().map(|node| (*node, now[node]))));
    }
    Ok(news)
}

fn with_known<T>(turn: &Turn, frame: &Frame, work: impl FnOnce(&mut Known) -> T) -> T {
    let live: HashSet<_> = turn.tab.state.lock().frames.values().map(|frame| frame.document).collect();
    let documents = &mut turn.tab.reader.lock().listeners.0;
    documents.retain(|document, _| live.contains(document));
    work(documents.entry(frame.document).or_default())
}

/// The shadow roots that the agent's last walk left questions about.
pub struct Roots {
    /// Closed ones that it does not know.
    unknown: Vec<NodeId>,
    /// Those whose listeners are to be listed.
    unlisted: Vec<NodeId>,
}

/// Queues, now, a look at the elements that may have a closed root.
pub fn roots(frame: &Frame) -> impl Future<Output = Result<Roots>> + Send + use<> {
    const FRAGMENT: u8 = 11;
    let suspects = nodes(frame, "suspects", Value::Null);
    async move {
        let (roots, hosts): (Vec<_>, _) = suspects.await?.into_iter().partition(|node| node.node_type == FRAGMENT);
        Ok(Roots {
            unknown: hosts.into_iter().filter_map(|host| Some(host.shadow_root?.value?.backend_node_id)).collect(),
            unlisted: roots.into_iter().map(|root| root.backend_node_id).collect(),
        })
    }
}

/// Answers the agent's questions about shadow roots. Says whether a walk would now differ.
pub async fn follow(turn: &Turn, frame: &Frame, roots: Roots) -> Result<bool> {
    let (found, unlisted) = register(frame, roots).await?;
    let list_root = async |root: &NodeId| {
        let object = resolve(frame, *root, World::Page).await?;
        let listing = list(frame, *root, &object);
        frame.release(&object);
        Some(listing.await)
    };
    let mut listings = Vec::new();
    for batch in unlisted.chunks(BATCH) {
        listings.extend(join_all(batch.iter().map(&list_root)).await.into_iter().flatten());
    }
    Ok((!listings.is_empty() && update(turn, frame, listings).await?) || found)
}

/// Registers the closed shadow roots of a document with its agent, without a snapshot. Says whether it found any.
pub(crate) async fn reveal(frame: &Frame) -> Result<bool> {
    let (surveyed, roots) = (frame.call::<IgnoredAny>("surveyHosts", json!([])), roots(frame));
    surveyed.await?;
    Ok(register(frame, roots.await?).await?.0)
}

/// Hands closed roots to the agent, and those nested in them. Gives whether there were any, and all roots to list.
async fn register(frame: &Frame, Roots { mut unknown, mut unlisted }: Roots) -> Result<(bool, Vec<NodeId>)> {
    let found = !unknown.is_empty();
    for _ in 0..DEEPEST_CLOSED_ROOT {
        if unknown.is_empty() {
            break;
        }
        for batch in unknown.chunks(BATCH) {
            tell(frame, batch).await?;
        }
        let nested = roots(frame).await?;
        unlisted.extend(unknown.into_iter().chain(nested.unlisted));
        unknown = nested.unknown;
    }
    Ok((found, unlisted))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    node_type: u8,
    backend_node_id: NodeId,
    shadow_root: Option<Serialized<Box<Node>>>,
}

#[derive(Deserialize)]
struct Serialized<T> {
    value: Option<T>,
}

/// Queues, now, a call of an agent function that gives nodes. Deep serialization describes them all at once.
fn nodes(frame: &Frame, function: &str, argument: Value) -> impl Future<Output = Result<Vec<Node>>> + Send + use<> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Array {
        object_id: Option<String>,
        deep_serialized_value: Serialized<Vec<Serialized<Node>>>,
    }
    let params = json!({
        "objectId": frame.world.agent,
        "functionDeclaration": "function(f,a){const nodes=this[f](a);return nodes.length?nodes:null}",
        "arguments": [{"value": function}, {"value": argument}],
        "serializationOptions": {
            "serialization": "deep",
            "additionalParameters": {"maxNodeDepth": 0, "includeShadowTree": "all"},
        },
    });
    let sent = frame.send::<Evaluation<Box<RawValue>>>("Runtime.callFunctionOn", params);
    let frame = frame.clone();
    async move {
        let array = sent.await?.checked()?;
        let Array { object_id, deep_serialized_value: nodes } =
            serde_json::from_str(array.get()).map_err(Error::internal)?;
        object_id.inspect(|array| frame.release(array));
        Ok(nodes.value.into_iter().flatten().filter_map(|node| node.value).collect())
    }
}

#[derive(Clone, Copy)]
enum World<'a> {
    Page,
    /// The handle joins this object group.
    Agent(&'a str),
}

/// A handle on a node, unless it has been collected.
async fn resolve(frame: &Frame, node: NodeId, world: World<'_>) -> Option<String> {
    #[derive(Deserialize)]
    struct Resolved {
        object: Remote,
    }
    let params = match world {
        World::Page => json!({"backendNodeId": node}),
        World::Agent(group) => {
            json!({"backendNodeId": node, "executionContextId": frame.world.context, "objectGroup": group})
        }
    };
    frame.send::<Resolved>("DOM.resolveNode", params).await.ok()?.object.object_id
}

/// Hands closed roots, or elements with listeners, to the agent. Says whether a walk would now differ.
async fn tell(frame: &Frame, found: &[NodeId]) -> Result<bool> {
    // Frames of one process are read side by side, and share its groups.
    let group = format!("sctl-read-{}", frame.document);
    let objects = join_all(found.iter().map(|node| resolve(frame, *node, World::Agent(&group)))).await;
    let objects = objects.into_iter().map(|object| object.map_or_else(|| json!({}), |id| json!({"objectId": id})));
    let params = json!({
        "objectId": frame.world.agent,
        "functionDeclaration": "function(...a){return this.learn(...a)}",
        "arguments": std::iter::once(json!({"value": found})).chain(objects).collect::<Value>(),
    });
    let told = frame.send::<Evaluation<Remote>>("Runtime.callFunctionOn", params);
    drop(frame.send::<IgnoredAny>("Runtime.releaseObjectGroup", json!({"objectGroup": group})));
    Ok(told.await?.checked()?.value == true)
}
