//! Checks steps as they were written, in a file or in a call.

use sctl_api::{
    Code, Error, Operation,
    ops::{
        flow::{Action, Step, Warning},
        page::PagePress,
        vault::Field,
    },
    text,
};
use serde::Deserialize;
use serde_json::{Map, Value};

const STRINGS: [&str; 12] =
    ["name", "role", "near", "uid", "text", "value", "key", "url", "login", "field", "expectUrl", "expectText"];
const NUMBERS: [&str; 2] = ["dx", "dy"];
pub const MOST_STEPS: usize = 10_000;
const MOST_TYPED: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    File,
    /// Arguments of a call, which may name a control by `uid`.
    Inline {
        require_expect: bool,
    },
}

#[derive(Debug)]
pub struct BadStep {
    pub index: usize,
    /// As written.
    pub action: String,
    pub message: String,
}

impl From<BadStep> for Error {
    fn from(BadStep { index, action, message }: BadStep) -> Self {
        at_step(index, action, Code::InvalidRequest.error(message))
    }
}

/// Says at which step, counted from 0 here and from 1 for people, an error arose.
pub fn at_step(index: usize, action: impl std::fmt::Display, error: Error) -> Error {
    error.code.error(format!("step {} {action}: {}", index + 1, error.message))
}

/// The list in a call's `steps`.
pub fn list(steps: &Value) -> Result<&[Value], Error> {
    match steps.as_array() {
        None => Err(Error::invalid("flow steps must be an array")),
        Some(steps) if steps.len() > MOST_STEPS => {
            Err(Error::invalid(format!("a flow has at most {MOST_STEPS} steps")))
        }
        Some(steps) => Ok(steps),
    }
}

pub fn parse(written: &[Value], source: Source) -> Result<(Vec<Step>, Vec<Warning>), BadStep> {
    let bad = |index: usize, message: String| {
        let action = written[index]["action"].as_str().filter(|action| !action.is_empty()).unwrap_or("unknown");
        BadStep { index, action: text::label(action, 40), message }
    };
    let objects =
        written.iter().enumerate().map(|(index, step)| object(step).map_err(|cause| bad(index, cause.into())));
    let (mut steps, mut warnings) = (Vec::new(), Vec::new());
    for (index, fields) in objects.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
        let mut warn = |message| warnings.push(Warning { step: index + 1, message });
        let step = read(fields, source, &mut warn).map_err(|message| bad(index, message))?;
        check(&step, source).map_err(|message| bad(index, message))?;
        match (misplaced(&step), source) {
            (Some(message), Source::File) => warn(message),
            (Some(message), Source::Inline { .. }) => return Err(bad(index, message)),
            (None, _) => {}
        }
        steps.push(step);
    }
    Ok((steps, warnings))
}

fn object(step: &Value) -> Result<&Map<String, Value>, &'static str> {
    let fields = step.as_object().ok_or("flow step must be an object")?;
    step["action"].as_str().filter(|action| !action.is_empty()).map(|_| fields).ok_or("flow step requires action")
}

fn read(fields: &Map<String, Value>, source: Source, warn: &mut impl FnMut(String)) -> Result<Step, String> {
    let action = &fields["action"];
    if Action::deserialize(action).is_err() {
        return Err(format!("unknown action: {}", text::label(action.as_str().unwrap_or_default(), 40)));
    }
    let mut kept = Map::from_iter([("action".into(), action.clone())]);
    for (key, value) in fields {
        // The page tools call it that.
        let key = if key == "ref" && source != Source::File { "uid" } else { key };
        // Models fill unused arguments with "". In a file, an empty expectation is still one.
        let is_blank = value == "" && !(source == Source::File && key.starts_with("expect"));
        let value = match value {
            _ if key == "action" || (key == "uid" && source == Source::File) => continue,
            _ if !STRINGS.contains(&key) && !NUMBERS.contains(&key) => {
                warn(unknown_key(key, STRINGS.iter().chain(&NUMBERS).copied()));
                continue;
            }
            Value::Null if source != Source::File => continue,
            _ if is_blank && (source != Source::File || STRINGS.contains(&key)) => continue,
            Value::Number(_) if NUMBERS.contains(&key) => value.clone(),
            _ if NUMBERS.contains(&key) => return Err(format!("flow step {key} must be a number")),
            _ => as_text(value).ok_or_else(|| format!("flow step {key} must be a string"))?.into(),
        };
        kept.insert(key.into(), value);
    }
    serde_json::from_value(kept.into()).map_err(|cause| cause.to_string())
}

/// A number given for a string is taken as its text.
pub(crate) fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Null | Value::Bool(_) | Value::Array(_) | Value::Object(_) => None,
    }
}

pub(crate) fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> String {
    let key = text::label(key, 60);
    let distance = |known: &str| strsim::damerau_levenshtein(&key.to_lowercase(), &known.to_lowercase());
    match known.map(|known| (distance(known), known)).filter(|(distance, known)| *distance <= known.len() / 2).min() {
        Some((_, nearest)) => format!("unknown key {key} is ignored; did you mean {nearest}?"),
        None => format!("unknown key {key} is ignored"),
    }
}

fn check(step: &Step, source: Source) -> Result<(), String> {
    let action = step.action;
    let require =
        |holds: bool, what: &str| holds.then_some(()).ok_or_else(|| format!("action {action} requires {what}"));
    require(action != Action::Press || step.key.is_some(), "key")?;
    require(action != Action::Navigate || step.url.is_some(), "url")?;
    let target = if source == Source::File { "name" } else { "uid or name" };
    require(!action.has_target() || step.name.is_some() || step.uid.is_some(), target)?;
    let must_expect = match action {
        Action::Click | Action::Navigate => source != Source::Inline { require_expect: false },
        action => action == Action::Check,
    };
    require(!must_expect || step.has_expectation(), "expectUrl or expectText")?;
    match action {
        Action::Secret => {
            require(step.login.is_some(), "login")?;
            require(secret_field(step).is_some(), "field: username, password or totp")
        }
        Action::Press => {
            PagePress { key: step.key.clone().unwrap_or_default() }.validate().map_err(|error| error.message)
        }
        Action::Type => {
            let length = step.text.as_ref().map_or(0, |text| text.chars().count());
            require(length <= MOST_TYPED, &format!("text of at most {MOST_TYPED} characters; use fill"))
        }
        _ => Ok(()),
    }
}

pub fn secret_field(step: &Step) -> Option<Field> {
    serde_json::from_value(step.field.clone()?.into()).ok()
}

/// `text` and `value` are easily mistaken for each other, and the one that is missing means "".
fn misplaced(step: &Step) -> Option<String> {
    let (takes, not) = match (step.action, &step.text, &step.value) {
        (Action::Fill | Action::Type, None, Some(_)) => ("text", "value"),
        (Action::Select, Some(_), None) => ("value", "text"),
        _ => return None,
    };
    Some(format!("action {} takes {takes}, not {not}", step.action))
}

/// The steps that are bound before any of them runs.
pub fn prefix(steps: &[Step]) -> &[Step] {
    steps.iter().position(|step| step.action.ends_prefix()).map_or(steps, |last| &steps[..=last])
}
