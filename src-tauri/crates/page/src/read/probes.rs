//! Finds what no script can see, and tells the agent (`agent/src/read/probes.ts`): closed shadow roots, and the
//! elements that the page listens to for clicks. Each is fetched once per document.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::records::DocumentKey;
use crate::{
    fault::{Fault, Result},
    frame::{Evaluation, Frame, Remote},
    turn::Turn,
};

/// CDP's `backendNodeId`.
type NodeId = i64;

const CLICK_EVENTS: [&str; 7] =
    ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup"];
const OBJECT_GROUP: &str = "sctl-read";
/// Nodes are fetched this many at a time, so that other tabs' commands get their turn.
const BATCH: usize = 500;
const DEEPEST_CLOSED_ROOT: usize = 32;

#[derive(Default)]
pub struct Listeners(HashMap<DocumentKey, Known>);

#[derive(Default)]
struct Known {
    /// CDP's handle on the document.
    document: Option<String>,
    listening: HashSet<NodeId>,
}

#[derive(Deserialize)]
pub struct Listing {
    listeners: Vec<Listener>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listener {
    r#type: Box<str>,
    backend_node_id: Option<NodeId>,
}

/// Where listeners are looked for: a whole document, or the subtree of an element.
pub struct Scope {
    object: String,
    whole: bool,
    /// The agent has been told of this scope's listeners before, so few are likely to be news.
    pub familiar: bool,
}

impl Scope {
    pub async fn of(turn: &Turn, frame: &Frame, root: Option<u32>) -> Result<Self> {
        let whole = root.is_none();
        let known = turn.tab.reader.lock().listeners.0.get(&frame.document).and_then(|known| known.document.clone());
        if let Some(object) = known.filter(|_| whole) {
            return Ok(Self { object, whole, familiar: true });
        }
        let params = json!({
            "objectId": frame.world.agent,
            "functionDeclaration": "function(id){return this.scopeOf(id)}",
            "arguments": [{"value": root}],
        });
        let found: Evaluation<Remote> = frame.send("Runtime.callFunctionOn", params).await?;
        Ok(Self { object: found.checked()?.object_id.ok_or(Fault::Gone)?, whole, familiar: false })
    }

    /// Queues the question now. Only with `pierce` does Chrome list the listeners of other worlds.
    pub fn list(&self, frame: &Frame) -> impl Future<Output = Result<Listing>> + Send + use<> {
        let listing =
            frame.send("DOMDebugger.getEventListeners", json!({"objectId": self.object, "depth": -1, "pierce": true}));
        if !self.whole {
            frame.release(&self.object);
        }
        listing
    }

    /// Tells the agent of the listeners that came and went, and says whether any did.
    pub async fn update(&self, turn: &Turn, frame: &Frame, listing: Listing) -> Result<bool> {
        let for_clicks = listing.listeners.into_iter().filter(|listener| CLICK_EVENTS.contains(&&*listener.r#type));
        let now: HashSet<_> = for_clicks.filter_map(|listener| listener.backend_node_id).collect();
        let (gained, lost): (Vec<_>, Vec<_>) = {
            let live: HashSet<_> = turn.tab.state.lock().frames.values().map(|frame| frame.document).collect();
            let documents = &mut turn.tab.reader.lock().listeners.0;
            documents.retain(|document, _| live.contains(document));
            let before = &documents.entry(frame.document).or_default().listening;
            (
                now.difference(before).copied().collect(),
                before.difference(&now).copied().filter(|_| self.whole).collect(),
            )
        };
        for batch in gained.chunks(BATCH) {
            tell(frame, batch, &[]).await?;
            self.note(turn, frame, |listening| listening.extend(batch));
        }
        if !lost.is_empty() {
            tell(frame, &[], &lost).await?;
        }
        self.note(turn, frame, |listening| lost.iter().for_each(|node| _ = listening.remove(node)));
        Ok(!gained.is_empty() || !lost.is_empty())
    }

    fn note(&self, turn: &Turn, frame: &Frame, change: impl FnOnce(&mut HashSet<NodeId>)) {
        let mut reader = turn.tab.reader.lock();
        let known = reader.listeners.0.entry(frame.document).or_default();
        change(&mut known.listening);
        if self.whole {
            known.document.get_or_insert_with(|| self.object.clone());
        }
    }
}

/// Registers the closed shadow roots of a document with its agent, without a snapshot.
pub(crate) async fn reveal(frame: &Frame) -> Result<bool> {
    let surveyed = frame.call::<IgnoredAny>("surveyHosts", json!([]));
    let roots = closed_roots(frame);
    surveyed.await?;
    register(frame, roots.await?).await
}

/// Queues, now, a look at the elements that the agent's last walk found suspect. Gives their closed roots.
pub fn closed_roots(frame: &Frame) -> impl Future<Output = Result<Vec<NodeId>>> + Send + use<> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Serialized {
        object_id: Option<String>,
        deep_serialized_value: Wrapped<Vec<Wrapped<Host>>>,
    }
    #[derive(Deserialize)]
    struct Wrapped<T> {
        value: Option<T>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Host {
        shadow_root: Option<Wrapped<Root>>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Root {
        backend_node_id: NodeId,
    }

    let params = json!({
        "objectId": frame.world.agent,
        "functionDeclaration": "function(){const s=this.suspects();return s.length?s:null}",
        "serializationOptions": {
            "serialization": "deep",
            "additionalParameters": {"maxNodeDepth": 0, "includeShadowTree": "all"},
        },
    });
    let sent = frame.send::<Evaluation<Serialized>>("Runtime.callFunctionOn", params);
    let frame = frame.clone();
    async move {
        let Serialized { object_id, deep_serialized_value: hosts } = sent.await?.checked()?;
        object_id.inspect(|array| frame.release(array));
        let root_of = |host: Wrapped<Host>| Some(host.value?.shadow_root?.value?.backend_node_id);
        Ok(hosts.value.into_iter().flatten().filter_map(root_of).collect())
    }
}

/// Hands closed roots to the agent, and those nested in them. Says whether there were any.
pub async fn register(frame: &Frame, mut roots: Vec<NodeId>) -> Result<bool> {
    let any = !roots.is_empty();
    for _ in 0..DEEPEST_CLOSED_ROOT {
        if roots.is_empty() {
            break;
        }
        for batch in roots.chunks(BATCH) {
            tell(frame, batch, &[]).await?;
        }
        roots = closed_roots(frame).await?;
    }
    Ok(any)
}

async fn tell(frame: &Frame, found: &[NodeId], lost: &[NodeId]) -> Result<()> {
    let resolve = |node: &NodeId| {
        let params =
            json!({"backendNodeId": node, "executionContextId": frame.world.context, "objectGroup": OBJECT_GROUP});
        frame.send::<Value>("DOM.resolveNode", params)
    };
    let mut arguments = vec![json!({"value": found}), json!({"value": lost})];
    // A node may have been collected since, or lie in a frame that this world cannot reach.
    for resolved in join_all(found.iter().map(resolve)).await {
        let object = resolved.ok().map(|mut resolved| resolved["object"]["objectId"].take()).filter(Value::is_string);
        arguments.push(object.map_or_else(|| json!({"value": null}), |object| json!({"objectId": object})));
    }
    let params = json!({
        "objectId": frame.world.agent,
        "functionDeclaration": "function(...a){this.learn(...a)}",
        "arguments": arguments,
    });
    let told = frame.send::<Evaluation<IgnoredAny>>("Runtime.callFunctionOn", params);
    drop(frame.send::<IgnoredAny>("Runtime.releaseObjectGroup", json!({"objectGroup": OBJECT_GROUP})));
    told.await?.checked().map(drop)
}
