//! Keeps secrets out of what a tab tells the engine.

use std::{borrow::Cow, cell::OnceCell, ops::Range};

use sctl_api::{ops::page::Condition, text};
use sctl_guard::Redactor;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::Caution;
use crate::{
    fault::Result,
    frame::Frame,
    tab::Tab,
    tools::{action::Attempt, aftermath::Loaded},
};

/// The agent's answers hold records (`read/records.rs`) under these keys.
const RECORDS: [&str; 2] = ["facts", "changes"];
/// Under these keys they hold fixed words.
const WORDS: [&str; 2] = ["method", "role"];
/// The fields of a record that hold a page's text: the name, the value and the URL.
const TEXT_FIELDS: [usize; 3] = [2, 5, 6];

/// What these commands set up in a session is still there after a reload.
const LASTING: [&str; 5] =
    ["Page.addScriptToEvaluate", "Page.startScreencast", "Debugger.", "Fetch.", "Network.setRequestInterception"];

impl Tab {
    pub fn caution(&self) -> Caution {
        self.options.secrecy.caution(self.id)
    }

    /// For text that came by an event, before it is matched or cut.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.caution().redactor.map_or(text.into(), |redactor| redactor.redact(text))
    }
}

/// Only strings change: the keys and the numbers are the agent's own.
pub(crate) fn redact_answer(redactor: &Redactor, answer: &mut Value) {
    match answer {
        Value::String(text) => drop(redactor.redact_in_place(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| redact_answer(redactor, item)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match value {
                    Value::String(records) if RECORDS.contains(&key.as_str()) => redact_records(redactor, records),
                    _ if WORDS.contains(&key.as_str()) => {}
                    _ => redact_answer(redactor, value),
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn redact_records(redactor: &Redactor, records: &mut String) {
    let ends = OnceCell::new();
    let is_text = |found| is_in_text_field(ends.get_or_init(|| field_ends(records)), found);
    if let Cow::Owned(redacted) = redactor.redact_where(records, is_text) {
        *records = redacted;
    }
}

/// Where each field ends, and its number in its record.
fn field_ends(records: &str) -> Vec<(u32, u8)> {
    let mut field = 0_u8;
    let ends = records.bytes().zip(0..).filter(|(byte, _)| matches!(byte, b'\t' | b'\n'));
    ends.map(|(byte, at)| {
        let next = if byte == b'\t' { field.saturating_add(1) } else { 0 };
        (at, std::mem::replace(&mut field, next))
    })
    .collect()
}

fn is_in_text_field(ends: &[(u32, u8)], found: Range<usize>) -> bool {
    let field = ends.get(ends.partition_point(|(end, _)| (*end as usize) < found.start));
    field.is_none_or(|(end, number)| found.end <= *end as usize && TEXT_FIELDS.contains(&usize::from(*number)))
}

/// One attempt of a wait for text. The agent cannot redact, so the matching is done here.
pub(crate) async fn match_text(main: &Frame, condition: Condition<'_>, patience: u32) -> Result<Attempt<Loaded>> {
    #[derive(Deserialize)]
    struct Page {
        text: String,
        title: String,
        parsed: bool,
    }
    let Page { text, title, parsed } = main.call("textToMatch", json!([patience / 4])).await?;
    let is_shown = |wanted: &str| text.contains(&wanted.split_whitespace().collect::<Vec<_>>().join(" "));
    let (wanted, lack) = match condition {
        Condition::Text(wanted) if !is_shown(wanted) => (wanted, "visible"),
        Condition::Gone(wanted) if is_shown(wanted) || !parsed => (wanted, "gone"),
        _ => return Ok(Attempt::Ready(Loaded { title, status: None })),
    };
    Ok(Attempt::Unmet { unmet: format!("the text \"{}\" is not {lack}", text::label(wanted, 100)), hidden: false })
}

/// An event's parameters as the recorder may have them, if at all.
pub(crate) fn screen_event<'a>(tab: &Tab, method: &str, params: &'a str) -> Option<Cow<'a, str>> {
    let Caution { redactor, muted, .. } = tab.caution();
    let is_recorded = matches!(method, "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded")
        || method.starts_with("Network.");
    match redactor {
        _ if is_recorded && muted => None,
        Some(redactor) if is_recorded && redactor.finds(params) => {
            let mut json: Value = serde_json::from_str(params).ok()?;
            redactor.redact_json(&mut json);
            Some(json.to_string().into())
        }
        _ => Some(params.into()),
    }
}

/// Tells a new agent which of its document's inputs were filled while an earlier one was there.
pub(crate) async fn mark_fields(tab: &Tab, frame: &Frame) {
    let document = loader(tab, &frame.id);
    for field in tab.options.secrecy.filled_fields(tab.id).iter().filter(|field| field.document == document) {
        drop(frame.with_node::<IgnoredAny>(field.node, "function(field){this.markFilled(field)}").await);
    }
}

pub(crate) fn note_script(tab: &Tab) {
    let page = tab.state.lock().page();
    tab.options.secrecy.scripted(tab.id, &main_loader(tab), &page);
}

/// For a raw CDP command.
pub(crate) fn note_command(tab: &Tab, method: &str, params: &serde_json::Map<String, Value>) {
    note_script(tab);
    if LASTING.iter().any(|prefix| method.starts_with(prefix)) || params.contains_key("scriptToEvaluateOnLoad") {
        tab.state.lock().rigged = true;
    }
}

pub(super) fn loader(tab: &Tab, frame: &str) -> String {
    tab.state.lock().frames.get(frame).map(|frame| frame.loader.clone()).unwrap_or_default()
}

pub(super) fn main_loader(tab: &Tab) -> String {
    let main = tab.state.lock().main.clone();
    loader(tab, &main)
}

#[cfg(test)]
mod tests {
    use sctl_api::ops::vault::Field;

    use super::*;

    #[test]
    fn only_the_text_of_records_is_redacted() {
        let values = [(Field::Username, "link".to_owned().into()), (Field::Totp, "123456".to_owned().into())];
        let facts = "0\tlink\ta link\t123456\t\t123 456\t/123456\t123456\n1\t\t123\t456\n";
        let mut answer = json!({"facts": facts, "title": "link"});
        redact_answer(&Redactor::new(&values).expect("values"), &mut answer);
        let facts = "0\tlink\ta [redacted]\t123456\t\t[redacted]\t/[redacted]\t123456\n1\t\t123\t456\n";
        assert_eq!(answer, json!({"facts": facts, "title": "[redacted]"}));
    }
}
