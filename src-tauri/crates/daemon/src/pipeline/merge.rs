use sctl_api::{Code, Reply, Result};
use serde_json::{Map, Value};

/// Joins the lists of several browsers, tagging each item with its browser.
pub fn merge(results: impl Iterator<Item = (Value, Result<Reply>)>) -> Result<Reply> {
    let mut merged = Map::new();
    let mut not_found = None;
    for (tag, result) in results {
        let fields: Map<_, _> = match result {
            Err(error) if error.code == Code::NotFound => {
                not_found = Some(error);
                continue;
            }
            result => result?.output()?,
        };

        for (name, mut value) in fields {
            value.as_array_mut().into_iter().flatten().for_each(|item| item["browser"] = tag.clone());
            match (merged.get_mut(&name), value) {
                (Some(Value::Array(all)), Value::Array(items)) => all.extend(items),
                (Some(Value::Bool(any)), Value::Bool(this)) => *any |= this,
                (_, value) => drop(merged.insert(name, value)),
            }
        }
    }
    match not_found {
        Some(error) if merged.is_empty() => Err(error),
        _ => Reply::new(&merged),
    }
}
