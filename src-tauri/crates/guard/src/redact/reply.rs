//! Redaction of JSON and of whole replies, which spares sctl's own keys, codes and IDs.

use std::{borrow::Cow, ops::Range};

use sctl_api::{Reply, Result};
use serde_json::Value;

use super::Redactor;

/// Their strings are sctl's or the browser's, and a caller may need them back unchanged.
const OWN_KEYS: [&str; 15] = [
    "action",
    "contentTrust",
    "dialogType",
    "field",
    "filled",
    "id",
    "ids",
    "method",
    "next",
    "pageOrigin",
    "parentId",
    "ref",
    "role",
    "sessionId",
    "targetId",
];
/// Under these, even keys and numbers are the page's.
const FOREIGN_KEYS: [&str; 5] = ["value", "result", "data", "requestHeaders", "responseHeaders"];

impl Redactor {
    /// Whether anything was replaced.
    pub fn redact_json(&self, json: &mut Value) -> bool {
        self.redact_value(json, false)
    }

    /// Redacts a reply's JSON with `self`, and the text beside it with `for_text`.
    pub fn redact_reply(&self, reply: &mut Reply, for_text: Option<&Self>) -> Result<()> {
        let mut json = reply.output()?;
        if self.redact_json(&mut json) {
            let (text, image) = (reply.text.take(), reply.image.take());
            *reply = Reply::new(&json)?;
            (reply.text, reply.image) = (text, image);
        }
        if let (Some(text), Some(redactor)) = (&mut reply.text, for_text)
            && let Cow::Owned(redacted) = redactor.redact_where(text, |found| !is_in_ref(text, found))
        {
            *text = redacted;
        }
        Ok(())
    }

    fn redact_value(&self, json: &mut Value, foreign: bool) -> bool {
        match json {
            Value::String(text) => self.redact_in_place(text),
            Value::Number(number) if foreign => {
                let mut text = number.to_string();
                self.redact_in_place(&mut text).then(|| *json = text.into()).is_some()
            }
            Value::Array(items) => items.iter_mut().fold(false, |any, item| self.redact_value(item, foreign) | any),
            Value::Object(fields) => {
                let mut any = false;
                for (mut key, mut value) in std::mem::take(fields) {
                    if foreign || !OWN_KEYS.contains(&key.as_str()) {
                        any |= self.redact_value(&mut value, foreign || FOREIGN_KEYS.contains(&key.as_str()));
                    }
                    if foreign || !key.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                        any |= self.redact_in_place(&mut key);
                    }
                    fields.insert(key, value);
                }
                any
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    }
}

/// A code can have the digits of a ref.
fn is_in_ref(text: &str, found: Range<usize>) -> bool {
    const LONGEST_NUMBER: usize = 20;
    let before = &text.as_bytes()[..found.end];
    let digits = before.iter().rev().take(LONGEST_NUMBER).take_while(|byte| byte.is_ascii_digit()).count();
    digits >= found.len() && before[..found.end - digits].ends_with(b"[ref=e")
}
