//! What the client sends, and the text of what it gets.

use sctl_api::{Error, MAX_RESULT_BYTES, text};
use sctl_browser::cdp::LinkError;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

/// Of a command, a result or an event.
pub const MAX_MESSAGE: usize = MAX_RESULT_BYTES;

pub type Outcome<T = Value> = Result<T, Fault>;

#[derive(Debug)]
pub struct Command {
    pub to: ReplyTo,
    pub method: String,
    /// An object.
    pub params: Box<RawValue>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ReplyTo {
    pub id: i64,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Unfit {
    /// There is nobody to answer.
    NoRequest,
    Refused(ReplyTo, Fault),
}

impl Command {
    pub fn parse(text: &str) -> Result<Self, Unfit> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Fields {
            id: i64,
            session_id: Option<String>,
            #[serde(default)]
            method: Value,
            params: Option<Box<RawValue>>,
        }
        // A list would do for a struct too.
        let fields = Some(text).filter(|text| text.trim_start().starts_with('{'));
        let Fields { id, session_id, method, params } =
            fields.and_then(|text| serde_json::from_str(text).ok()).ok_or(Unfit::NoRequest)?;
        let to = ReplyTo { id, session: session_id.filter(|session| !session.is_empty()) };
        let params = params.unwrap_or_else(|| raw(&serde_json::Map::new()));
        let fault = match method {
            _ if text.len() > MAX_MESSAGE => Fault::too_large("command", text.len()),
            Value::String(method) if !sctl_api::ops::debug::is_cdp_method(&method) => {
                Fault::new(-32601, format!("'{}' wasn't found", text::label(&method, 100)))
            }
            Value::String(_) if !params.get().starts_with('{') => Fault::invalid("params must be an object"),
            Value::String(method) => return Ok(Self { to, method, params }),
            _ => Fault::new(-32600, "Message must have string 'method' property"),
        };
        Err(Unfit::Refused(to, fault))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Outcome<T> {
        serde_json::from_str(self.params.get()).map_err(|cause| Fault::invalid(format!("Invalid parameters: {cause}")))
    }
}

/// A CDP error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Box<Value>>,
}

impl Fault {
    fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(-32000, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(-32602, message)
    }

    pub fn no_session() -> Self {
        Self::new(-32001, "Session with given id not found.")
    }

    pub fn no_target() -> Self {
        Self::invalid("No target with given id found")
    }

    pub fn unsupported(method: &str, feature: &str) -> Self {
        Self::failed(format!("{method} is not supported: sctl's endpoint cannot offer {feature}"))
    }

    fn too_large(what: &str, size: usize) -> Self {
        Self::failed(format!("the {what} has {size} bytes, and sctl's limit is 4 MiB; take it in parts"))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::failed(error.to_string())
    }
}

impl From<LinkError> for Fault {
    fn from(error: LinkError) -> Self {
        match error {
            // `chrome.debugger` gives a CDP error as JSON, and its own as plain text.
            LinkError::Refused(reason) => serde_json::from_str(&reason).unwrap_or_else(|_| Self::failed(reason)),
            LinkError::Closed => Self::failed("the browser has disconnected from sctl"),
        }
    }
}

pub fn domain_of(method: &str) -> &str {
    method.split_once('.').map_or(method, |(domain, _)| domain)
}

pub fn raw(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("CDP's objects have string keys and serialize")
}

pub fn reply(to: &ReplyTo, outcome: Outcome<&RawValue>) -> String {
    let id = to.id;
    let session = session_member(to.session.as_deref());
    match outcome {
        Ok(result) if result.get().len() > MAX_MESSAGE => {
            reply(to, Err(Fault::too_large("result", result.get().len())))
        }
        Ok(result) => format!(r#"{{"id":{id},"result":{result}{session}}}"#),
        Err(fault) => format!(r#"{{"id":{id},"error":{}{session}}}"#, raw(&fault)),
    }
}

pub fn event(session: Option<&str>, method: &str, params: &RawValue) -> String {
    format!(r#"{{"method":{},"params":{params}{}}}"#, raw(&method), session_member(session))
}

fn session_member(session: Option<&str>) -> String {
    session.map(|session| format!(r#","sessionId":{}"#, raw(&session))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_no_command_gets_the_protocols_error_or_none() {
        for (text, code) in [
            ("", None),
            ("[1, null, \"Page.enable\", {}]", None),
            (r#"{"method": "Page.enable"}"#, None),
            (r#"{"id": "1", "method": "Page.enable"}"#, None),
            (r#"{"id": 1, "method": "Page.enable", "method": "Page.navigate"}"#, None),
            (r#"{"id": 1}"#, Some(-32600)),
            (r#"{"id": 1, "method": 7}"#, Some(-32600)),
            (r#"{"id": 1, "method": "enable"}"#, Some(-32601)),
            (r#"{"id": 1, "method": "Page.enable", "params": []}"#, Some(-32602)),
        ] {
            match Command::parse(text).unwrap_err() {
                Unfit::NoRequest => assert_eq!(code, None, "{text}"),
                Unfit::Refused(_, fault) => assert_eq!(code, Some(fault.code), "{text}"),
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_reply_names_its_command_whatever_the_session_is_called(id: i64, session in ".{1,8}", text in ".{0,8}") {
            let sent = json!({"id": id, "sessionId": session, "method": "A.b", "params": {"text": text}});
            let command = Command::parse(&sent.to_string()).unwrap();
            let answer: Value = serde_json::from_str(&reply(&command.to, Ok(&command.params))).unwrap();
            prop_assert_eq!(answer, json!({"id": id, "result": {"text": text}, "sessionId": session}));
        }
    }
}
