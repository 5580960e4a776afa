//! Answers a line that rmcp cannot read, and would drop with the client left waiting.

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
/// How far from its end a message is searched for an `id` that comes last, as some clients write it.
pub const TAIL_BYTES: usize = 256;

/// The reply to a line that is not JSON, or is nested too deeply.
pub fn of_unreadable(line: &[u8]) -> Option<Value> {
    let cause = serde_json::from_slice::<Value>(line).err().filter(|_| !line.trim_ascii().is_empty())?;
    let message =
        format!("the message cannot be read as JSON ({cause}); send one object a line, at most 127 levels deep");
    Some(error(line, line, PARSE_ERROR, &message))
}

/// The reply to a line of which only the two ends were kept.
pub fn of_oversized(head: &[u8], tail: &[u8]) -> Value {
    error(
        head,
        tail,
        INVALID_REQUEST,
        "a message holds 16 MiB at most; send less in one call, or upload a file instead",
    )
}

fn error(head: &[u8], tail: &[u8], code: i32, message: &str) -> Value {
    let id = leading_id(head).or_else(|| trailing_id(tail)).filter(|id| id.is_string() || id.is_number());
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// The `id`, if it comes before whatever is wrong.
fn leading_id(head: &[u8]) -> Option<Value> {
    struct Find<'a>(&'a mut Option<Value>);

    impl<'de> DeserializeSeed<'de> for Find<'_> {
        type Value = ();

        fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
            json.deserialize_map(self)
        }
    }

    impl<'de> Visitor<'de> for Find<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut fields: M) -> Result<(), M::Error> {
            while let Some(name) = fields.next_key::<String>()? {
                match name.as_str() {
                    "id" => *self.0 = Some(fields.next_value()?),
                    _ => drop(fields.next_value::<IgnoredAny>()?),
                }
            }
            Ok(())
        }
    }

    let mut id = None;
    let _ = Find(&mut id).deserialize(&mut serde_json::Deserializer::from_slice(head));
    id
}

fn trailing_id(tail: &[u8]) -> Option<Value> {
    let tail = String::from_utf8_lossy(&tail[tail.len().saturating_sub(TAIL_BYTES)..]);
    let mut last_fields: Value = serde_json::from_str(&format!("{{{}", &tail[tail.rfind("\"id\"")?..])).ok()?;
    Some(last_fields["id"].take())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_is_found_at_either_end_and_never_in_the_arguments() {
        for (line, id) in [
            (r#"{"id":7,"params":{"a":oops}}"#, json!(7)),
            (r#"{"params":{"a":oops},"id":"x","jsonrpc":"2.0"}"#, json!("x")),
            (r#"{"params":{"a":oops,"id":3}}"#, Value::Null),
            ("not json", Value::Null),
        ] {
            assert_eq!(of_unreadable(line.as_bytes()).map(|reply| reply["id"].clone()), Some(id), "{line}");
        }
        assert_eq!([&b" \r\n"[..], b"{}\n"].map(of_unreadable), [None, None]);
    }
}
