//! `page_eval`.

use sctl_api::{
    Code, Error, FrameUse,
    ops::page::{Evaluated, PageEval},
};
use serde_json::{Value, json};

use super::{action::Outcome, aftermath};
use crate::{
    Done,
    fault::{Fault, Fleeting, Result},
    frame::{Evaluation, Frame, Remote},
    turn::{self, Turn},
};

const SERIALIZE: &str = include_str!(concat!(env!("AGENT_DIR"), "/serialize.js"));
const LONGEST_ERROR: usize = 4_000;

pub async fn run(turn: &Turn, PageEval { expression, r#ref }: &PageEval) -> Result<Done> {
    let known = turn.progress.lock().value.clone();
    let (value, told) = match (known, r#ref) {
        (Some(value), _) => (value, None),
        _ if turn.has_acted() => {
            let message = "the page was replaced before the script had a result; it may have run in part";
            return Err(Code::EvalError.error(message).into());
        }
        (None, Some(reference)) => (on_element(turn, expression, reference).await?, None),
        (None, None) => in_page(turn, expression).await?,
    };
    turn.progress.lock().value = Some(value.clone());
    let (action, location) = aftermath::settle(turn, told.as_ref().map(|(main, outcome)| (main, outcome))).await?;
    turn.done(&Evaluated { action, value }, location)
}

/// Also gives the page's title, if that came at no extra cost.
async fn in_page(turn: &Turn, expression: &str) -> Result<(Value, Option<(Frame, Outcome)>)> {
    aftermath::navigation_ended(turn, None).await;
    let main = turn.main().await?;
    // The browser holds a script back during a navigation, and would run it in whichever page comes of that.
    let world = own_world(turn, &main).await?;
    let params = json!({
        "expression": expression,
        "uniqueContextId": world,
        // As in the console: `await` works, and a name can be declared again.
        "replMode": true,
        "awaitPromise": true,
        "userGesture": true,
        // An endless loop would otherwise cost the page.
        "timeout": turn.limit.as_millis() as u64 + 1,
    });
    begin(turn);
    let evaluated = main.send::<Evaluation<Remote>>("Runtime.evaluate", params);
    let title = || main.call::<String>("title", json!([]));
    // The title is read behind the script, which has ended by then unless it waits.
    let mut told = (!expression.contains("await")).then(title);
    let evaluation = match evaluated.await {
        Err(Fault::Failed(error)) if error.message.contains("uniqueContextId") => {
            turn.progress.lock().acted = false;
            return Err(Fault::Gone);
        }
        other => other?,
    };
    let result = returned(evaluation)?;
    let value = match &result.object_id {
        Some(object) if result.r#type == "symbol" => {
            main.release(object);
            json!(result.description)
        }
        Some(object) => {
            let serialized = serialize(&main, object, "await this");
            told = told.filter(|_| result.subtype != "promise");
            serialized.await?
        }
        None => primitive(result),
    };
    turn.progress.lock().value = Some(value.clone());
    let Some(told) = told else { return Ok((value, None)) };
    let mut outcome = Outcome::default();
    outcome.title = told.await.unless_gone()?;
    Ok((value, Some((main, outcome))))
}

async fn own_world(turn: &Turn, main: &Frame) -> Result<String> {
    let known = || {
        let state = turn.tab.state.lock();
        state.frames.get(&main.id).filter(|frame| frame.document == main.document)?.own_world.clone()
    };
    if known().is_none() {
        // A page without scripts has no world until one is needed.
        main.send::<Value>("Runtime.evaluate", json!({"expression": "0"})).await?;
    }
    known().ok_or(Fault::Gone)
}

async fn on_element(turn: &Turn, expression: &str, reference: &str) -> Result<Value> {
    let (frame, element) = turn.resolve(reference, FrameUse::Script).await?;
    let node = frame.node(element).await?["backendNodeId"].as_i64().ok_or_else(|| turn::stale(reference))?;
    let resolved: Value = frame.send("DOM.resolveNode", json!({"backendNodeId": node})).await?;
    let object = resolved["object"]["objectId"].as_str().ok_or_else(|| turn::stale(reference))?;
    turn.allow(&frame, FrameUse::Script)?;
    begin(turn);
    let function = expression.trim_end_matches(|c: char| c == ';' || c.is_whitespace());
    let refusal = "with ref, expression must be a function, such as el => el.value";
    let call = format!("await(f=>{{if(typeof f!=='function')throw {refusal:?};return f(this)}})((\n{function}\n))");
    serialize(&frame, object, &call).await
}

fn begin(turn: &Turn) {
    crate::vault::note_script(&turn.tab);
    let mut progress = turn.progress.lock();
    progress.acted = true;
    progress.unmet = "the script has not finished".into();
}

/// Evaluates `value` with the object as `this`, which is then released.
async fn serialize(frame: &Frame, object: &str, value: &str) -> Result<Value> {
    let function = format!("async function(){{return(s=>((provide=>{{{SERIALIZE}}})(f=>s=f),s))()({value})}}");
    let params = json!({
        "objectId": object, "functionDeclaration": function,
        "returnByValue": true, "awaitPromise": true, "userGesture": true,
    });
    let answer = frame.send::<Evaluation<Remote>>("Runtime.callFunctionOn", params);
    frame.release(object);
    Ok(returned(answer.await?)?.value)
}

fn returned(evaluation: Evaluation<Remote>) -> Result<Remote, Error> {
    let Some(details) = evaluation.exception_details else { return Ok(evaluation.result) };
    let description =
        match details.exception.map(|thrown| thrown.description.clone().map_or(primitive(thrown), Value::from)) {
            Some(Value::String(text)) => text,
            Some(other) => other.to_string(),
            None => details.text,
        };
    Err(Code::EvalError.error(description.chars().take(LONGEST_ERROR).collect::<String>()))
}

/// JSON, or the string form of what JSON cannot express.
fn primitive(remote: Remote) -> Value {
    match remote.r#type.as_str() {
        "undefined" => "undefined".into(),
        "number" | "bigint" if remote.value.is_null() => json!(remote.description),
        _ => remote.value,
    }
}
