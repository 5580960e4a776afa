//! Repairs what real clients send and rmcp refuses before any handler sees them.

use std::ops::Range;

use sctl_api::text::replace_lone_surrogates;
use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

const BOM: &[u8] = "\u{feff}".as_bytes();

pub fn mend(line: &mut Vec<u8>) {
    if line.starts_with(BOM) {
        line.drain(..BOM.len());
    }
    replace_lone_surrogates(line);
    if let Some((place, object)) = misspelled_arguments(line) {
        line.splice(place, Value::Object(object).to_string().into_bytes());
    }
}

/// Where a call has `null` or a string for its arguments, and the object that is meant.
fn misspelled_arguments(line: &[u8]) -> Option<(Range<usize>, Map<String, Value>)> {
    #[derive(Deserialize)]
    struct Request<'a> {
        #[serde(borrow)]
        params: Params<'a>,
    }
    #[derive(Deserialize)]
    struct Params<'a> {
        #[serde(borrow)]
        arguments: &'a RawValue,
    }

    let raw = serde_json::from_slice::<Request>(line).ok()?.params.arguments.get();
    let object = match serde_json::from_str::<Option<String>>(raw).ok()?.as_deref() {
        None | Some("") => Map::new(),
        Some(text) => serde_json::from_str(text).ok()?,
    };
    let start = raw.as_ptr().addr() - line.as_ptr().addr();
    Some((start..start + raw.len(), object))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn mended(line: &str) -> String {
        let mut line = line.into();
        mend(&mut line);
        String::from_utf8(line).unwrap()
    }

    #[test]
    fn only_the_arguments_of_a_call_become_an_object() {
        let call = |arguments: &str| format!("{{\"id\":1,\"params\":{{\"arguments\": {arguments},\"name\":\"a\"}}}}\n");
        for (given, meant) in [
            ("null", "{}"),
            (r#""""#, "{}"),
            (r#""{\n\"a\": 1}""#, r#"{"a":1}"#),
            (r#"{"arguments":null}"#, r#"{"arguments":null}"#),
            (r#""[]""#, r#""[]""#),
        ] {
            assert_eq!(mended(&call(given)), call(meant));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_javascript_string_arrives_as_its_lossy_decoding(
            units in prop::collection::vec(prop::sample::select(&[0x5c, 0x75, 0xe9, 0xd83d, 0xdbff, 0xdc00, 0xde00u16]), 0..8),
        ) {
            let escape = |&unit: &u16| match unit {
                0x5c => "\\\\".into(),
                0x75 => "u".into(),
                _ => format!("\\u{unit:04X}"),
            };
            let json = format!("\"{}d800\"", units.iter().map(escape).collect::<String>());
            prop_assert_eq!(serde_json::from_str::<String>(&mended(&json)).unwrap(), String::from_utf16_lossy(&units) + "d800");
        }
    }
}
