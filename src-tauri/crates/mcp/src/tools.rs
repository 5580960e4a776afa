//! Turns the catalogue into MCP tools.

use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use sctl_api::{
    Common, Effect, Entry, Error, Operation, Reply, Result, Schema, Scope, ToolSet, catalogue,
    ops::{tasks, trace::ListCalls},
    text,
};
use serde_json::json;

use crate::{gateway, resources};

/// The operations that MCP reaches. The others belong to the command line.
fn all() -> impl Iterator<Item = &'static Entry> {
    catalogue::entries().iter().filter(|entry| entry.spec.set.is_some())
}

fn is_listed(entry: &Entry, sets: &[ToolSet]) -> bool {
    sets.iter().any(|&set| set == ToolSet::All || entry.spec.set == Some(set))
}

pub fn unlisted(sets: &[ToolSet]) -> impl Iterator<Item = &'static Entry> {
    all().filter(|entry| !is_listed(entry, sets))
}

/// Tool sets shorten the list and forbid nothing, so this finds unlisted tools too.
pub fn find(name: &str) -> Result<&'static Entry> {
    all().find(|entry| entry.spec.name == name).ok_or_else(|| {
        let names: Vec<_> = all().map(|entry| entry.spec.name).collect();
        Error::invalid(format!("there is no tool named {}; the tools are {}", text::label(name, 60), names.join(", ")))
    })
}

pub fn list(sets: &[ToolSet]) -> Vec<Tool> {
    let listed = all().filter(|entry| is_listed(entry, sets));
    if sets.contains(&ToolSet::Compact) && !sets.contains(&ToolSet::All) {
        let common = Schema::of::<Common>();
        listed.map(|entry| terse(entry, &common)).chain([gateway::tool(sets)]).collect()
    } else {
        listed.map(full).collect()
    }
}

pub fn full(entry: &Entry) -> Tool {
    let spec = &entry.spec;
    let mut annotations = annotations(spec.effect).read_only(spec.effect == Effect::Reads);
    if spec.scope == Scope::Daemon {
        annotations = annotations.open_world(false);
    }
    let mut schema = entry.schema().to_json();
    if tasks::RECORDED.contains(&spec.name) {
        schema["properties"]["background"] = json!({"type": "boolean", "description": "Return a task at once"});
    }
    let mut tool = Tool::new(spec.name, entry.description(), schema).with_annotations(annotations);
    if spec.name == ListCalls::SPEC.name {
        // A host shows an MCP App beside the result of a tool that names it.
        tool.meta = serde_json::from_value(json!({"ui": {"resourceUri": resources::REPLAY}})).ok();
    }
    tool
}

pub fn result(result: Result<Reply>) -> CallToolResult {
    let reply = match result {
        Ok(reply) => reply,
        Err(error) => return CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
    };
    let json = ContentBlock::text(reply.json());
    let image = reply.image.map(|image| ContentBlock::image(image.base64, image.mime_type));
    CallToolResult::success(image.into_iter().chain([json]).chain(reply.text.map(ContentBlock::text)).collect())
}

/// Leaves the arguments that tools share to the server's instructions, which explain them once.
fn terse(entry: &Entry, common: &Schema) -> Tool {
    let mut schema = entry.schema().clone();
    schema.properties.retain(|(name, _)| name != "activate" && name != "steal");
    for (name, property) in &mut schema.properties {
        if common.property(name) == Some(property) {
            property.description = None;
        }
    }
    Tool::new(entry.spec.name, entry.description(), schema.to_json()).with_annotations(annotations(entry.spec.effect))
}

/// The one hint that says it all, given MCP's defaults for the others.
pub fn annotations(effect: Effect) -> ToolAnnotations {
    match effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Adds | Effect::MayDestroy => ToolAnnotations::new().destructive(effect == Effect::MayDestroy),
    }
}
