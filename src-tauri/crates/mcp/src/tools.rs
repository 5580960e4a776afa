//! Turns the catalogue into MCP tools.

use std::sync::LazyLock;

use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use sctl_api::{
    Common, Effect, Entry, Error, Operation, Reply, Result, Schema, Scope, ToolSet, catalogue,
    ops::{
        page::{PageWait, Target},
        tasks,
        trace::ListCalls,
    },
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
    let listed = all().filter(|entry| is_listed(entry, sets)).map(|entry| tool(entry, terse(entry)));
    let is_compact = sets.contains(&ToolSet::Compact) && !sets.contains(&ToolSet::All);
    listed.chain(is_compact.then(|| gateway::tool(sets))).collect()
}

/// With every argument that it takes.
pub fn full(entry: &Entry) -> Tool {
    tool(entry, entry.schema().clone())
}

/// Leaves what tools share to the server's instructions, which explain it once. That keeps the lists within the sizes
/// that clients take.
fn terse(entry: &Entry) -> Schema {
    static SHARED: LazyLock<[Schema; 2]> = LazyLock::new(|| [Schema::of::<Common>(), Schema::of::<Target>()]);
    let is_unlisted = |name: &str| match name {
        "timeoutMs" => matches!(entry.spec.scope, Scope::Tab { .. }) && entry.spec.name != PageWait::SPEC.name,
        name => matches!(name, "activate" | "agentId" | "steal"),
    };
    let mut schema = entry.schema().clone();
    schema.properties.retain(|(name, _)| !is_unlisted(name));
    for (name, property) in &mut schema.properties {
        if SHARED.iter().any(|shared| shared.property(name) == Some(property)) {
            property.description = None;
        }
    }
    schema
}

fn tool(entry: &Entry, schema: Schema) -> Tool {
    let (spec, mut schema) = (&entry.spec, schema.to_json());
    if tasks::RECORDED.contains(&spec.name) {
        schema["properties"]["background"] = json!({"type": "boolean", "description": "Return a task"});
    }
    let mut tool = Tool::new(spec.name, entry.description(), schema).with_annotations(annotations(spec.effect));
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

/// The one hint that says it all, given MCP's defaults for the others.
pub fn annotations(effect: Effect) -> ToolAnnotations {
    match effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Adds | Effect::MayDestroy => ToolAnnotations::new().destructive(effect == Effect::MayDestroy),
    }
}
