//! The `sctl` tool, through which a client with a short list describes and calls the other tools.

use rmcp::model::Tool;
use sctl_api::{Effect, Entry, Error, Reply, Result, ToolSet, text};
use serde_json::{Map, Value, json};

use crate::tools;

pub const NAME: &str = "sctl";
/// Named as one, to keep the list short.
const FAMILIES: [&str; 2] = ["debug_*", "scripts_*"];

pub enum Route {
    Answer(Reply),
    Call(&'static Entry, Value),
}

pub fn tool(sets: &[ToolSet]) -> Tool {
    let family = |name: &'static str| FAMILIES.into_iter().find(|all| name.starts_with(all.trim_end_matches('*')));
    let mut names: Vec<_> =
        tools::unlisted(sets).map(|entry| family(entry.spec.name).unwrap_or(entry.spec.name)).collect();
    names.dedup();
    let description = format!("Describe (omit arguments) or call another tool: {}.", names.join(" "));
    // `arguments` is text because an object with no declared properties is refused or emptied by some clients.
    let properties = json!({
        "tool": {"type": "string"},
        "arguments": {"type": "string", "description": "JSON object; {} for none"},
    });
    let schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties)]);
    Tool::new(NAME, description, schema).with_annotations(tools::annotations(Effect::MayDestroy))
}

pub fn route(given: Value, sets: &[ToolSet]) -> Result<Route> {
    let (mut tool, mut arguments) = (None, None);
    for (name, value) in given.as_object().into_iter().flatten() {
        let value = Some(value).filter(|value| !value.is_null() && *value != "" && *value != "null");
        match name.as_str() {
            "tool" => tool = value,
            "arguments" => arguments = value,
            other => {
                return Err(Error::invalid(format!(
                    "unknown argument {}; valid: tool, arguments (which holds the other tool's own)",
                    text::label(other, 60)
                )));
            }
        }
    }
    match (tool, arguments) {
        (Some(Value::String(name)), Some(arguments)) => Ok(Route::Call(tools::find(name)?, arguments.clone())),
        (Some(Value::String(name)), None) => Reply::new(&tools::full(tools::find(name)?)).map(Route::Answer),
        (None, None) => {
            let tools: Vec<_> = tools::unlisted(sets)
                .map(|entry| json!({"name": entry.spec.name, "description": entry.description()}))
                .collect();
            Reply::new(&json!({ "tools": tools })).map(Route::Answer)
        }
        _ => Err(Error::invalid("tool must be the name of a tool; pass nothing to list them")),
    }
}
