//! `{{name}}` in a step's `url`, `text` and `value`.

use std::collections::BTreeMap;

use sctl_api::{
    Error, Result,
    ops::flow::{Step, Warning},
    text,
};
use serde_json::Value;

use crate::{Flow, file::MOST_BYTES, steps};

pub type Vars = BTreeMap<String, String>;

pub fn parse(written: &Value) -> Result<Vars> {
    let entry = |(name, value): (&String, &Value)| match steps::as_text(value) {
        Some(value) => Ok((name.clone(), value)),
        None => Err(Error::invalid(format!("flow var {} must be a string", text::label(name, 60)))),
    };
    match written {
        Value::Null => Ok(Vars::new()),
        Value::Object(vars) => vars.iter().map(entry).collect(),
        _ => Err(Error::invalid("flow vars must be an object")),
    }
}

/// Refuses a value that none of these flows would use, since its name is then most likely misspelled.
pub fn check_declared<'a>(given: &Vars, flows: impl Iterator<Item = &'a Flow>) -> Result<()> {
    let declared: std::collections::BTreeSet<_> = flows.flat_map(|flow| flow.vars.keys().map(String::as_str)).collect();
    let Some(name) = given.keys().find(|name| !declared.contains(name.as_str())) else { return Ok(()) };
    let known = if declared.is_empty() { "none".into() } else { Vec::from_iter(declared).join(", ") };
    Err(Error::invalid(format!("no var is named {}; declared: {}", text::label(name, 60), text::label(&known, 300))))
}

impl Flow {
    /// The steps, with each declared variable replaced by its given value or else its default.
    pub fn resolve(&self, given: &Vars) -> Result<Vec<Step>> {
        let mut steps = self.steps.clone();
        let mut room = 2 * MOST_BYTES;
        for text in steps.iter_mut().flat_map(|step| [&mut step.url, &mut step.text, &mut step.value]).flatten() {
            let mut filled = String::new();
            for (piece, name) in pieces(text) {
                let value = name
                    .and_then(|name| given.get(name).filter(|_| self.vars.contains_key(name)).or(self.vars.get(name)));
                let piece = value.map_or(piece, String::as_str);
                room = room
                    .checked_sub(piece.len())
                    .ok_or_else(|| Error::invalid("with its vars, the flow is over 8 MiB"))?;
                filled += piece;
            }
            *text = filled;
        }
        Ok(steps)
    }
}

/// Without `vars`, braces are just text.
pub(crate) fn undeclared(flow: &Flow) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (index, step) in flow.steps.iter().enumerate().filter(|_| !flow.vars.is_empty()) {
        let names = [&step.url, &step.text, &step.value].into_iter().flatten().flat_map(|text| pieces(text));
        for name in names.filter_map(|(_, name)| name).filter(|name| !flow.vars.contains_key(*name)) {
            let message = format!("{{{{{}}}}} is not in vars, so it stays as written", text::label(name, 60));
            warnings.push(Warning { step: index + 1, message });
        }
    }
    warnings
}

/// Cuts a text into plain stretches, and placeholders with their names.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split_inclusive("}}").flat_map(|stretch| {
        let opening = stretch.rfind("{{").filter(|_| stretch.ends_with("}}"));
        let (plain, placeholder) = stretch.split_at(opening.unwrap_or(stretch.len()));
        let name = placeholder.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        [(plain, None), (placeholder, name.map(str::trim))]
    })
}
