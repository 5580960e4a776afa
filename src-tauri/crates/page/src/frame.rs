//! One document of a tab, with the agent in it.

use std::{sync::Arc, time::Duration};

use sctl_api::{Error, Location};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    fault::{Fault, Fleeting, Result},
    tab::{Tab, state::World},
    vault,
};

const AGENT: &str = include_str!(concat!(env!("AGENT_DIR"), "/agent.js"));
/// How long a frame in another process gets to report itself.
const SESSION_START: Duration = Duration::from_secs(2);

/// Whatever is asked of it fails with [`Fault::Gone`] once the document has been replaced.
#[derive(Clone)]
pub(crate) struct Frame {
    tab: Arc<Tab>,
    pub id: String,
    pub session: Option<String>,
    /// A number that no other document of this tab has had.
    pub document: u64,
    pub world: World,
}

/// The answer to `Runtime.evaluate` and its kin.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evaluation<R> {
    pub result: R,
    pub exception_details: Option<Exception>,
}

#[derive(Deserialize)]
pub(crate) struct Exception {
    pub text: String,
    pub exception: Option<Remote>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Remote {
    pub r#type: String,
    pub subtype: String,
    pub value: Value,
    pub description: Option<String>,
    pub object_id: Option<String>,
}

#[derive(Deserialize)]
struct Returned {
    value: Option<Box<serde_json::value::RawValue>>,
}

impl<R> Evaluation<R> {
    /// The agent throws the errors that callers should see as JSON strings. Anything else is a fault of ours.
    pub fn checked(self) -> Result<R> {
        let Some(Exception { text, exception }) = self.exception_details else { return Ok(self.result) };
        let thrown = exception.unwrap_or_default();
        let error = thrown.value.as_str().and_then(|json| serde_json::from_str::<Error>(json).ok());
        Err(error.unwrap_or_else(|| Error::internal(thrown.description.unwrap_or(text))).into())
    }
}

impl Evaluation<Returned> {
    fn parse<T: DeserializeOwned>(self) -> Result<T> {
        let value = self.checked()?.value;
        Ok(serde_json::from_str(value.as_ref().map_or("null", |value| value.get())).map_err(Error::internal)?)
    }
}

impl Frame {
    /// The frame's present document. This asks no gate.
    pub async fn open(tab: &Arc<Tab>, id: &str) -> Result<Self> {
        let started = tab.until(|state| match state.frames.get(id) {
            None => state.starting.is_empty().then_some(None),
            Some(frame) if frame.session.as_ref().is_some_and(|session| state.starting.contains(session)) => None,
            Some(frame) => Some(Some((frame.session.clone(), frame.document, frame.world.clone()))),
        });
        let (session, document, world) = timeout(SESSION_START, started).await.ok().flatten().ok_or(Fault::Gone)?;
        let frame = |world| Self { tab: tab.clone(), id: id.into(), session: session.clone(), document, world };
        if let Some(world) = world {
            return Ok(frame(world));
        }
        let frame = frame(while_current(tab, id, document, install(tab, id, session.as_deref(), document)).await?);
        vault::mark_fields(tab, &frame).await;
        Ok(frame)
    }

    pub fn location(&self) -> Location {
        self.tab.state.lock().location(&self.id)
    }

    pub fn is_current(&self) -> bool {
        self.tab.state.lock().document(&self.id) == Some(self.document)
    }

    pub fn is_main(&self) -> bool {
        self.tab.state.lock().main == self.id
    }

    /// Queues a command for the frame's session now.
    pub fn send<T: DeserializeOwned + Send>(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let sent = self.tab.send(self.session.as_deref(), method, params);
        let (tab, id, document) = (self.tab.clone(), self.id.clone(), self.document);
        async move { while_current(&tab, &id, document, sent).await }
    }

    /// Queues a call of one of the agent's functions now. `arguments` is an array, and a promise is awaited.
    /// Filled secrets are taken out of its answer.
    pub fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: Value,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let caution = self.tab.caution();
        let sent = self.invoke(caution.tainted, function, arguments);
        async move {
            let Some(redactor) = caution.redactor else { return sent.await?.parse() };
            let mut answer = sent.await?.parse()?;
            vault::redact_answer(&redactor, &mut answer);
            Ok(serde_json::from_value(answer).map_err(Error::internal)?)
        }
    }

    /// For an answer that goes no further than the daemon.
    pub fn call_unredacted<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: Value,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let sent = self.invoke(false, function, arguments);
        async move { sent.await?.parse() }
    }

    fn invoke(
        &self,
        wary: bool,
        function: &str,
        arguments: Value,
    ) -> impl Future<Output = Result<Evaluation<Returned>>> + Send + use<> {
        let declaration = match wary {
            true => "function(f,a){this.setWary(true);return this[f](...a)}",
            false => "function(f,a){return this[f](...a)}",
        };
        let params = json!({
            "objectId": self.world.agent,
            "functionDeclaration": declaration,
            "arguments": [{"value": function}, {"value": arguments}],
            "returnByValue": true,
            "awaitPromise": true,
        });
        self.send("Runtime.callFunctionOn", params)
    }

    /// Queues a call whose outcome does not matter.
    pub fn tell(&self, function: &str) {
        drop(self.call::<IgnoredAny>(function, json!([])));
    }

    /// The short, tab-wide number of the element that the agent knows as `element`. It is shown after an `e`.
    pub fn reference(&self, element: u32) -> u64 {
        let next = &*self.tab.options.next_ref;
        match self.tab.state.lock().frames.get_mut(&self.id) {
            Some(frame) if frame.document == self.document => frame.reference(element, next),
            _ => next(),
        }
    }

    /// Runs a function with the agent as `this`, and gives CDP's handle of the object that it returns, to be released.
    pub async fn object(&self, function: &str, argument: Value) -> Result<Option<String>> {
        let params = json!({"objectId": self.world.agent, "functionDeclaration": function, "arguments": [argument]});
        Ok(self.send::<Evaluation<Remote>>("Runtime.callFunctionOn", params).await?.checked()?.object_id)
    }

    /// CDP's description of an element (`DOM.Node`), or null if it has left the document.
    pub async fn node(&self, element: u32) -> Result<Value> {
        let found = self.object("function(id){return this.elementOf(id)}", json!({"value": element}));
        let Some(object) = found.await? else { return Ok(Value::Null) };
        let described = self.send::<Value>("DOM.describeNode", json!({"objectId": object}));
        self.release(&object);
        Ok(described.await?["node"].take())
    }

    /// Runs a function with the agent as `this`, on a node that CDP names.
    pub async fn with_node<T: DeserializeOwned>(&self, backend_node: i64, function: &str) -> Result<T> {
        let node = json!({"backendNodeId": backend_node, "executionContextId": self.world.context});
        let resolved: Value = self.send("DOM.resolveNode", node).await?;
        let object = resolved["object"]["objectId"].as_str().ok_or(Fault::Gone)?;
        let params = json!({
            "objectId": self.world.agent,
            "functionDeclaration": function,
            "arguments": [{"objectId": object}],
        });
        let answer = self.send::<Evaluation<Returned>>("Runtime.callFunctionOn", params);
        self.release(object);
        answer.await?.parse()
    }

    pub fn release(&self, object: &str) {
        self.tab.post(self.session.as_deref(), "Runtime.releaseObject", json!({"objectId": object}));
    }

    /// The document in an `<iframe>`, in whichever process, unless it cannot be reached. This asks no gate.
    pub async fn child(&self, iframe: u32) -> Result<Option<Self>> {
        match self.node(iframe).await?["frameId"].as_str() {
            Some(id) if id != self.id => Self::open(&self.tab, id).await.unless_gone(),
            _ => Ok(None),
        }
    }
}

/// The parent of a frame, and the number of the `<iframe>` in it.
pub(crate) async fn owner(tab: &Arc<Tab>, frame: &str) -> Result<Option<(Frame, u32)>> {
    let Some(parent) = tab.state.lock().frames.get(frame).ok_or(Fault::Gone)?.parent.clone() else { return Ok(None) };
    let parent = Frame::open(tab, &parent).await?;
    let owner: Value = parent.send("DOM.getFrameOwner", json!({"frameId": frame})).await?;
    let node = owner["backendNodeId"].as_i64().ok_or(Fault::Gone)?;
    let iframe = parent.with_node(node, "function(element){return this.idOf(element)}").await?;
    Ok(Some((parent, iframe)))
}

/// A document that enters the back/forward cache answers nothing more, not even with an error.
async fn while_current<T>(tab: &Tab, id: &str, document: u64, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        result = work => result,
        () = tab.until(|state| (state.document(id) != Some(document)).then_some(())) => Err(Fault::Gone),
    }
}

async fn install(tab: &Tab, id: &str, session: Option<&str>, document: u64) -> Result<World> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Created {
        execution_context_id: i64,
    }
    #[derive(Deserialize)]
    struct Hello {
        instance: u32,
        origin: String,
        mac: bool,
    }
    // A symbol, because elements with an id become globals of an isolated world too.
    const SLOT: &str = "globalThis[Symbol.for('sctl')]";

    // Frames that share a world share their nodes' wrappers, with the prototypes of whichever saw a node first.
    let world = json!({"frameId": id, "worldName": format!("{}{id}", tab.channel)});
    let context = tab.send::<Created>(session, "Page.createIsolatedWorld", world).await?.execution_context_id;
    let source = format!("{SLOT}??=(()=>{{{AGENT};return bundle}})()");
    let agent = tab.send::<Evaluation<Remote>>(
        session,
        "Runtime.evaluate",
        json!({"expression": source, "contextId": context}),
    );
    let hello =
        json!({"expression": format!("{SLOT}.hello({:?})", tab.channel), "contextId": context, "returnByValue": true});
    let hello = tab.send::<Evaluation<Returned>>(session, "Runtime.evaluate", hello);
    let (agent, hello) = tokio::try_join!(agent, hello)?;

    // Context numbers start again in each process, so a newer document may have answered.
    let mut state = tab.state.lock();
    let frame = state.frames.get_mut(id).filter(|frame| frame.document == document).ok_or(Fault::Gone)?;
    let agent = agent.checked()?.object_id.ok_or(Fault::Gone)?;
    let Hello { instance, origin, mac } = hello.parse()?;
    let world = World { context, agent, origin, mac };
    frame.enter(world.clone(), instance);
    Ok(world)
}
