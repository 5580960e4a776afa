//! What differs between two snapshots, by ref, for programs.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::lines::{Line, Lines, Parts, RefOf};

/// In each list.
const MOST: usize = 200;

/// `{added, removed, changed}`. With no earlier snapshot, they are empty.
pub fn compare(old: Option<&Lines>, new: &Lines, ref_of: RefOf<'_>) -> Value {
    let old = old.unwrap_or(new);
    let [were, are] = [old, new].map(|lines| {
        let elements =
            lines.all().iter().enumerate().filter_map(|(index, line)| Some(((line.document, line.id?), index)));
        elements.collect::<HashMap<_, _>>()
    });
    let only_in = |lines: &Lines, other: &HashMap<_, usize>| {
        let is_alone = |line: &Line| line.id.is_some_and(|id| !other.contains_key(&(line.document, id)));
        let alone = (0..lines.all().len()).filter(|index| is_alone(&lines.all()[*index]));
        alone.map(|index| (index, content(lines, index))).collect::<Vec<_>>()
    };
    let (came, went) = (only_in(new, &were), only_in(old, &are));
    let uid = |line: &Line| format!("e{}", ref_of(line.document, line.id.unwrap_or_default()));
    // A framework may replace an element by its like.
    let unmatched = |lines: &Lines, these: &[(usize, u64)], those: &[(usize, u64)]| {
        let mut likes: HashMap<u64, usize> = HashMap::new();
        those.iter().for_each(|(_, content)| *likes.entry(*content).or_default() += 1);
        let mut take_like = |content| likes.get_mut(content).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let left = these.iter().filter(|(_, content)| !take_like(content)).take(MOST);
        left.map(|(index, _)| json!({"uid": uid(&lines.all()[*index])})).collect::<Vec<_>>()
    };
    let changed = new.all().iter().filter_map(|line| {
        let before = &old.all()[*were.get(&(line.document, line.id?))?];
        let mut change = changes(old.parts(before), new.parts(line));
        (!change.is_empty()).then(|| {
            change.shift_insert(0, "uid".into(), uid(line).into());
            change
        })
    });
    json!({
        "added": unmatched(new, &came, &went),
        "removed": unmatched(old, &went, &came),
        "changed": changed.take(MOST).collect::<Vec<_>>(),
    })
}

/// A digest of a node's role, name, value and children.
fn content(lines: &Lines, root: usize) -> u64 {
    let all = lines.all();
    let below = all[root + 1..].iter().take_while(|line| line.depth > all[root].depth);
    let wording = |line| {
        let Parts { role, name, value, text, .. } = lines.parts(line);
        (role, name, value, text)
    };
    super::digest([&all[root]].into_iter().chain(below).map(wording).collect::<Vec<_>>())
}

fn changes(from: Parts<'_>, to: Parts<'_>) -> Map<String, Value> {
    // A part of a line is the inside of a JSON string.
    let text = |part: &str| serde_json::from_str(&format!("\"{part}\"")).unwrap_or(Value::Null);
    let texts = [("value", from.value, to.value), ("name", from.name, to.name), ("role", from.role, to.role)];
    let boxes = rectangle(from.bounds).zip(rectangle(to.bounds)).map(|(from, to)| ("boundingBox", from, to));
    let all = texts
        .into_iter()
        .filter(|(_, from, to)| from != to)
        .map(|(key, from, to)| (key, text(from), text(to)))
        .chain(boxes);
    all.filter(|(_, from, to)| from != to)
        .map(|(key, from, to)| (key.into(), json!({"from": from, "to": to})))
        .collect()
}

/// Only a node that was in view of a full snapshot has one.
fn rectangle(bounds: &str) -> Option<Value> {
    super::outline::bounds(bounds).map(super::outline::rectangle)
}
