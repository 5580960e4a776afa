use jsonc_parser::{
    CollectOptions,
    common::Ranged,
    cst::{CstInputValue, CstObject, CstRootNode},
    errors::ParseError,
};
use sctl_api::text::JSONC;
use serde_json::{Value, json};

use super::NAME;
use crate::{entry::Entry, error::Trouble};

pub fn parse(text: &str) -> Result<Value, Trouble> {
    let settings: Option<Value> = jsonc_parser::parse_to_serde_value(text, &JSONC).map_err(syntax)?;
    Ok(settings.unwrap_or_else(|| json!({})))
}

pub fn rewrite(text: &str, root: &str, typed: bool, wanted: Option<&Entry>) -> Result<String, Trouble> {
    let document = CstRootNode::parse(text, &JSONC).map_err(syntax)?;
    let settings = document.object_value_or_set();
    refuse_twice(&settings, root)?;
    let servers = settings.object_value_or_set(root);
    refuse_twice(&servers, NAME)?;
    if let Some(edited) = wanted.and_then(|entry| add_within_line(text, root, typed, entry)) {
        return Ok(edited);
    } else if let Some(entry) = wanted {
        let ours = servers.object_value_or_set(NAME);
        if typed {
            set(&ours, "type", "stdio".into());
        }
        set(&ours, "command", entry.command.as_str().into());
        set(&ours, "args", entry.args.clone().into());
    } else if let Some(ours) = servers.get(NAME) {
        ours.remove();
    }
    Ok(document.to_string())
}

/// Adds a new entry to an object that is written on one line, which the editor would spread over several.
fn add_within_line(text: &str, root: &str, typed: bool, entry: &Entry) -> Option<String> {
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &JSONC).ok()?.value?;
    let settings = parsed.as_object()?;
    let mut ours = entry.to_json();
    if typed {
        ours["type"] = "stdio".into();
    }
    let (object, key, value) = match settings.get(root) {
        Some(servers) => (servers.value.as_object()?, NAME, ours),
        None => (settings, root, json!({NAME: ours})),
    };
    if object.get(key).is_some() || object.text(text).contains('\n') {
        return None;
    }
    let (before, after) = text.split_at(object.properties.last()?.end());
    Some(format!("{before},\"{key}\":{value}{after}"))
}

fn set(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(property) => property.set_value(value),
        None => drop(object.append(key, value)),
    }
}

/// Parsers disagree on which of two equal keys counts.
fn refuse_twice(object: &CstObject, key: &str) -> Result<(), Trouble> {
    let namesakes = object.properties().into_iter().filter(|property| property.decoded_name().as_deref() == Some(key));
    if namesakes.count() > 1 { Err(Trouble::Shape(format!("it has \"{key}\" twice"))) } else { Ok(()) }
}

fn syntax(error: ParseError) -> Trouble {
    Trouble::Syntax { syntax: "JSON", cause: sctl_api::text::label(&error.to_string(), 200) }
}
