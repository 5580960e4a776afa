//! Checks arguments against a schema, forgiving the ways in which models and clients are known to spell them.

use serde_json::{Map, Value};

use crate::{Error, Kind, Result, Schema, schema::ACTION, text};

pub fn conform(schema: &Schema, arguments: Value) -> Result<Map<String, Value>> {
    let arguments = if arguments.is_null() { Map::new().into() } else { arguments };
    match from_string(schema, arguments) {
        Value::Object(fields) if schema.actions.is_empty() => conform_fields(schema, fields, ""),
        Value::Object(fields) => conform_action(schema, fields),
        other => Err(Error::invalid(format!("arguments must be an object, not {}", shown(&other)))),
    }
}

/// A domain tool takes its action's arguments, and those that all tools of its scope share.
fn conform_action(tool: &Schema, mut fields: Map<String, Value>) -> Result<Map<String, Value>> {
    let Some((name, action)) =
        tool.actions.iter().find(|(name, _)| fields.get(ACTION).is_some_and(|given| given == name))
    else {
        fields.retain(|key, _| key == ACTION);
        return conform_fields(tool, fields, "");
    };
    let takes = |schema: &Schema, key: &str| schema.property(key).is_some();
    let (mut own, mut shared) = (Map::new(), Map::new());
    for (key, value) in fields {
        match tool.property(&key).filter(|_| !takes(action, &key)) {
            None => drop(own.insert(key, value)),
            Some(_) if !tool.actions.iter().any(|(_, other)| takes(other, &key)) => drop(shared.insert(key, value)),
            Some(_) if value.is_null() || value == "" || value == "null" || value == Value::Array(Vec::new()) => {}
            Some(property) if means_absent(property, &value) => {}
            Some(_) => {
                return Err(Error::invalid(format!(
                    "the action {name} does not take {key}; it takes: {}",
                    names(action)
                )));
            }
        }
    }
    shared.insert(ACTION.into(), name.as_str().into());
    let mut conformed = conform_fields(action, own, "")?;
    conformed.extend(conform_fields(tool, shared, "")?);
    Ok(conformed)
}

fn names(schema: &Schema) -> String {
    let names = schema.properties.iter().map(|(name, _)| name.clone());
    names.reduce(|all, name| all + ", " + &name).unwrap_or_else(|| "none".into())
}

fn conform_fields(schema: &Schema, fields: Map<String, Value>, prefix: &str) -> Result<Map<String, Value>> {
    let mut conformed = Map::new();
    for (name, value) in fields {
        let Some(property) = schema.property(&name) else {
            let valid = names(schema);
            return Err(Error::invalid(format!("unknown argument {prefix}{}; valid: {valid}", text::label(&name, 60))));
        };
        let value = from_string(property, value);
        if !value.is_null() && (schema.required.contains(&name) || !means_absent(property, &value)) {
            let value = conform_value(property, value, &format!("{prefix}{name}"))?;
            conformed.insert(name, value);
        }
    }
    match schema.required.iter().find(|name| !conformed.contains_key(*name)) {
        Some(name) => Err(Error::invalid(format!("the argument {prefix}{name} is required"))),
        None => Ok(conformed),
    }
}

/// Some clients send every value as a string.
fn from_string(schema: &Schema, value: Value) -> Value {
    match &value {
        Value::String(text) if schema.kind != Kind::String || schema.unchecked => {
            serde_json::from_str(text).unwrap_or(value)
        }
        _ => value,
    }
}

/// Some models fill every optional field with a placeholder.
fn means_absent(schema: &Schema, value: &Value) -> bool {
    match value {
        Value::String(text) => !schema.free_text && (text.is_empty() || text == "null"),
        Value::Number(number) => number.as_f64() == Some(0.0) && schema.minimum.is_some_and(|minimum| minimum > 0.0),
        Value::Array(items) => items.is_empty() && schema.kind == Kind::Array && schema.minimum.is_none(),
        Value::Null | Value::Bool(_) | Value::Object(_) => false,
    }
}

fn conform_value(schema: &Schema, value: Value, name: &str) -> Result<Value> {
    let refuse =
        |wanted: &str, value: &Value| Err(Error::invalid(format!("{name} must be {wanted}, not {}", shown(value))));
    match (schema.kind, value) {
        (_, value) if schema.unchecked => Ok(value),
        (Kind::Boolean, value @ Value::Bool(_)) => Ok(value),
        (Kind::String, Value::String(text)) if schema.choices.is_empty() || schema.choices.contains(&text) => {
            Ok(text.into())
        }
        (Kind::String, value) if !schema.choices.is_empty() => {
            refuse(&format!("one of {}", schema.choices.join(", ")), &value)
        }
        (Kind::Integer | Kind::Number, value @ Value::Number(_)) => {
            let number = value.as_f64().unwrap_or(f64::NAN);
            match (schema.minimum, schema.maximum) {
                _ if schema.kind == Kind::Integer && number.fract() != 0.0 => refuse("a whole number", &value),
                (Some(minimum), _) if number < minimum => refuse(&format!("at least {minimum}"), &value),
                (_, Some(maximum)) if number > maximum => refuse(&format!("at most {maximum}"), &value),
                _ if schema.kind == Kind::Integer => Ok((number as i64).into()),
                _ => Ok(value),
            }
        }
        (Kind::Array, Value::Array(items)) if items.is_empty() => {
            Err(Error::invalid(format!("{name} needs at least one item")))
        }
        (Kind::Array, Value::Array(items)) => match &schema.items {
            Some(item) => {
                let name = format!("each item of {name}");
                items.into_iter().map(|value| conform_value(item, from_string(item, value), &name)).collect()
            }
            None => Ok(items.into()),
        },
        (Kind::Object, value @ Value::Object(_)) if schema.properties.is_empty() => Ok(value),
        (Kind::Object, Value::Object(fields)) => Ok(conform_fields(schema, fields, &format!("{name}."))?.into()),
        (kind, value) => refuse(&format!("of type {}", kind.name()), &value),
    }
}

fn shown(value: &Value) -> String {
    text::label(&value.to_string(), 60)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use schemars::JsonSchema;
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Side {
        Left,
        Right,
    }

    #[allow(dead_code)]
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Sample {
        text: String,
        #[schemars(range(min = 1, max = 10))]
        count: Option<u8>,
        side: Option<Side>,
        ids: Option<Vec<u8>>,
        flag: Option<bool>,
        #[schemars(extend("freeText" = true))]
        answer: Option<String>,
    }

    fn check(arguments: Value) -> Result<Value, String> {
        conform(&Schema::of::<Sample>(), arguments).map(Value::from).map_err(|error| error.message)
    }

    #[test]
    fn known_spellings_are_forgiven() {
        for (given, meant) in [
            (json!({"text": "", "count": "3", "flag": "true"}), json!({"text": "", "count": 3, "flag": true})),
            (json!({"text": "null", "count": 0, "side": "", "flag": null, "ids": []}), json!({"text": "null"})),
            (json!({"text": "7", "side": "null", "ids": "[1,\"2\"]"}), json!({"text": "7", "ids": [1, 2]})),
            (json!({"text": "a", "answer": "", "count": 2.0}), json!({"text": "a", "answer": "", "count": 2})),
            (json!("{\"text\":\"a\"}"), json!({"text": "a"})),
        ] {
            assert_eq!(check(given), Ok(meant));
        }
    }

    #[test]
    fn a_refusal_names_the_argument_and_what_it_takes() {
        for (given, message) in [
            (json!(null), "the argument text is required"),
            (json!([]), "arguments must be an object, not []"),
            (json!({"text": 5}), "text must be of type string, not 5"),
            (json!({"text": "", "count": 11}), "count must be at most 10, not 11"),
            (json!({"text": "", "count": 1.5}), "count must be a whole number, not 1.5"),
            (json!({"text": "", "side": "up"}), "side must be one of left, right, not \"up\""),
            (json!({"text": "", "ids": [-1]}), "each item of ids must be at least 0, not -1"),
            (json!({"txt": ""}), "unknown argument txt; valid: text, count, side, ids, flag, answer"),
        ] {
            assert_eq!(check(given), Err(message.into()));
        }
    }

    #[allow(dead_code)]
    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(tag = "action", rename_all = "lowercase")]
    enum Domain {
        List { query: Option<String> },
        Drop { id: u8, confirm: Option<bool> },
    }

    #[test]
    fn an_action_takes_only_its_own_arguments() {
        for (given, expected) in [
            (json!({"action": "drop", "id": "3", "query": ""}), Ok(json!({"action": "drop", "id": 3}))),
            (json!({"action": "drop"}), Err("the argument id is required")),
            (json!({"action": "list", "id": 3}), Err("the action list does not take id; it takes: action, query")),
            (json!({"action": "sort", "id": 3}), Err("action must be one of list, drop, not \"sort\"")),
            (json!({"id": 3}), Err("the argument action is required")),
        ] {
            let conformed = conform(&Schema::of::<Domain>(), given).map(Value::from).map_err(|error| error.message);
            assert_eq!(conformed, expected.map_err(String::from));
        }
    }

    fn any_value() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            (-3..300).prop_map(Value::from),
            "(left|null|true|[0-9]|\\[1\\]|.{0,4})".prop_map(Value::from),
        ];
        prop_oneof![3 => leaf.clone(), 1 => prop::collection::vec(leaf, 0..3).prop_map(Value::from)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_passes_deserializes_and_passes_again(
            fields in prop::collection::vec(("count|side|ids|flag|answer", any_value()), 0..3),
        ) {
            let mut given: Map<_, _> = fields.into_iter().collect();
            given.insert("text".into(), "x".into());
            if let Ok(conformed) = check(given.into()) {
                prop_assert!(Sample::deserialize(&conformed).is_ok());
                prop_assert_eq!(check(conformed.clone()), Ok(conformed));
            }
        }
    }
}
