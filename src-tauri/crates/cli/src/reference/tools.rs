use sctl_api::{Common, Effect, Entry, Schema, Scope, ToolSet, catalogue};

use super::{code_list, markdown};

pub fn reference() -> String {
    let common = Schema::of::<Common>();
    let tools = catalogue::entries().iter().filter_map(|entry| Some(tool(entry, entry.spec.set?, &common)));
    tools.collect()
}

fn tool(entry: &Entry, set: ToolSet, common: &Schema) -> String {
    let (spec, schema) = (&entry.spec, entry.schema());
    let (shared, own): (Vec<_>, Vec<_>) =
        schema.properties.iter().partition(|(name, property)| common.property(name) == Some(property));
    let mut facts = vec![format!("Set `{}`.", sctl_clients::tool_list(&[set]))];
    facts.push(match spec.effect {
        Effect::Reads => "Read-only.".into(),
        Effect::Adds => "Loses nothing.".into(),
        Effect::MayDestroy => "May be destructive.".into(),
    });
    if !shared.is_empty() {
        facts.push(format!("Takes {}.", code_list(shared.iter().map(|(name, _)| name))));
    }
    match spec.scope {
        Scope::Tab { timeout_ms, .. } => facts.push(format!("Default timeout {} s.", timeout_ms / 1000)),
        Scope::Merged => facts.push("Merges all online browsers.".into()),
        Scope::Daemon | Scope::ScriptCat | Scope::Browser => {}
    }
    let mut section = format!("\n### `{}`\n\n{}\n\n{}\n", spec.name, markdown(&entry.description()), facts.join(" "));
    if !own.is_empty() {
        section += "\n| Argument | Type | Notes |\n|---|---|---|\n";
    }
    for (name, property) in own {
        let required = if schema.required.contains(name) { " (required)" } else { "" };
        let notes = markdown(property.description.as_deref().unwrap_or_default());
        section += &format!("| `{name}`{required} | {} | {notes} |\n", type_of(property));
    }
    section
}

fn type_of(schema: &Schema) -> String {
    let kind = schema.kind.name();
    // The limits of the machine's integers tell a reader nothing.
    let maximum = schema.maximum.filter(|&maximum| maximum < f64::from(i32::MAX));
    match (&schema.items, schema.minimum, maximum) {
        (Some(items), ..) => format!("list of {}", type_of(items)),
        _ if !schema.choices.is_empty() => code_list(&schema.choices),
        (_, Some(minimum), Some(maximum)) => format!("{kind}, {minimum} to {maximum}"),
        _ => kind.into(),
    }
}
