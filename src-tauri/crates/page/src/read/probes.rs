//! Finds what no script can see, and tells the agent (`agent/src/read/probes.ts`): closed shadow roots here, and
//! click listeners in `listeners`. Each node is fetched once per document.

use futures_util::future::join_all;
use sctl_api::Error;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json, value::RawValue};

use super::listeners;
use crate::{
    fault::Result,
    frame::{Evaluation, Frame, Remote},
    turn::Turn,
};

/// CDP's `backendNodeId`.
pub type NodeId = i64;

/// Nodes are fetched this many at a time, so that other tabs' commands get their turn.
pub const BATCH: usize = 500;
const DEEPEST_CLOSED_ROOT: usize = 32;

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
    Ok(listeners::find_in_roots(turn, frame, &unlisted).await? || found)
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
pub struct Node {
    node_type: u8,
    pub backend_node_id: NodeId,
    shadow_root: Option<Serialized<Box<Node>>>,
}

#[derive(Deserialize)]
struct Serialized<T> {
    value: Option<T>,
}

/// Queues, now, a call of an agent function that gives nodes. Deep serialization describes them all at once.
pub fn nodes(frame: &Frame, function: &str, argument: Value) -> impl Future<Output = Result<Vec<Node>>> + Send + use<> {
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
pub enum World<'a> {
    Page,
    /// The handle joins this object group.
    Agent(&'a str),
}

/// A handle on a node, unless it has been collected.
pub async fn resolve(frame: &Frame, node: NodeId, world: World<'_>) -> Option<String> {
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
pub async fn tell(frame: &Frame, found: &[NodeId]) -> Result<bool> {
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
