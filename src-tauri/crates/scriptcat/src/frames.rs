//! JSON-RPC as ScriptCat wants it: string IDs, no further keys, and never a null.

use sctl_api::{Code, Error, Result, ops::scripts::Fields, text};
use sctl_wire::socket::frame;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio_tungstenite::tungstenite::Message;

#[derive(Debug, PartialEq)]
pub enum Incoming {
    Response {
        id: String,
        outcome: Result<Fields>,
    },
    /// A request of ScriptCat's, as the frame that answers it.
    Request(Message),
    Shutdown,
}

pub fn call(id: &str, method: &str, client: &str, mut input: Value) -> Message {
    drop_nulls(&mut input);
    let mut frame = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": {"clientId": client}});
    // Moved in, since `json!` would copy a whole script.
    frame["params"]["input"] = input;
    self::frame(&frame)
}

pub fn cancel(id: &str) -> Message {
    frame(&json!({"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": id}}))
}

pub fn ping(id: &str) -> Message {
    frame(&json!({"jsonrpc": "2.0", "id": id, "method": "$session.ping", "params": {}}))
}

/// None for a frame that means nothing here.
pub fn parse(text: &str) -> Option<Incoming> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        id: Option<String>,
        method: Option<String>,
        // Kept raw, so that a result that cannot be read fails its own call.
        #[serde(borrow)]
        result: Option<&'a RawValue>,
        error: Option<Value>,
    }

    let Envelope { id, method, result, error } = serde_json::from_str(text).ok()?;
    match (id.filter(|id| !id.is_empty()), method.as_deref()) {
        (None, method) => (method == Some("$session.shutdown")).then_some(Incoming::Shutdown),
        (Some(id), Some("$session.ping")) => {
            Some(Incoming::Request(frame(&json!({"jsonrpc": "2.0", "id": id, "result": {}}))))
        }
        (Some(id), Some(_)) => {
            let error = json!({"code": -32601, "message": "unknown method", "data": {"code": Code::MethodNotFound}});
            Some(Incoming::Request(frame(&json!({"jsonrpc": "2.0", "id": id, "error": error}))))
        }
        (Some(id), None) => {
            let outcome = match error {
                Some(error) => Err(failure(&error)),
                None => serde_json::from_str(result.map_or("null", RawValue::get))
                    .map_err(|_| Error::internal("ScriptCat's answer could not be read; update sctl and ScriptCat")),
            };
            Some(Incoming::Response { id, outcome })
        }
    }
}

fn failure(error: &Value) -> Error {
    let code = Code::deserialize(&error["data"]["code"]).unwrap_or(Code::InternalError);
    let said = text::label(error["message"].as_str().unwrap_or_default(), 500);
    code.error(match code {
        Code::UserRejected => "the person rejected this in ScriptCat. Do not try to get around that".into(),
        Code::NotFound => format!("ScriptCat says: {said}. scripts_list (`sctl get`) shows the scripts"),
        Code::Conflict => format!("ScriptCat says: {said}. Nothing was done; read the script again, and ask anew"),
        _ => format!("ScriptCat says: {said}"),
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_that_cannot_be_read_fails_only_its_call() {
        for (rest, expected) in [
            (r#""result":{"name":"\ud83d"}"#, Code::InternalError),
            (r#""result":null"#, Code::InternalError),
            (r#""error":{"data":{"code":"NEW_IN_A_LATER_VERSION"}}"#, Code::InternalError),
            (r#""error":{"code":-32000,"message":"no","data":{"code":"USER_REJECTED"}}"#, Code::UserRejected),
        ] {
            let Some(Incoming::Response { id, outcome }) = parse(&format!(r#"{{"id":"a",{rest}}}"#)) else { panic!() };
            assert_eq!((id.as_str(), outcome.unwrap_err().code), ("a", expected));
        }
    }

    #[test]
    fn nothing_is_answered_under_an_id_that_would_close_the_socket() {
        for text in [r#"{"id":"","method":"$session.ping"}"#, r#"{"id":1,"method":"$session.ping"}"#, "[]", "{"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
