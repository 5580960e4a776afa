use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, value};

use super::NAME;
use crate::{entry::Entry, error::Trouble};

/// Codex gives up on a call after a minute, and the person has five to answer a question.
const TOOL_TIMEOUT_SECONDS: i64 = 330;

pub fn parse(text: &str) -> Result<Value, Trouble> {
    Ok(to_json(document(text)?.as_item()))
}

pub fn rewrite(text: &str, root: &str, wanted: Option<&Entry>) -> Result<String, Trouble> {
    let mut document = document(text)?;
    let before = document.to_string();
    match wanted {
        Some(entry) => set(&mut document, root, entry).ok_or(Trouble::Entangled)?,
        None => remove(&mut document, root).ok_or(Trouble::Entangled)?,
    }
    Ok(patch(text, &before, &document.to_string()))
}

fn document(text: &str) -> Result<DocumentMut, Trouble> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        // The error's own text quotes the line, which may hold another server's secret.
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or(text);
        let cause = format!("{} on line {}", error.message(), before.split('\n').count());
        Trouble::Syntax { syntax: "TOML", cause: sctl_api::text::label(&cause, 200) }
    })
}

fn set(document: &mut DocumentMut, root: &str, entry: &Entry) -> Option<()> {
    let servers = document.get(root);
    if !servers.and_then(|servers| servers.get(NAME)).is_some_and(Item::is_table_like) {
        let mut ours = Table::new();
        if !servers.is_some_and(Item::is_inline_table) {
            // It goes after everything, closing comments included.
            let gap = if document.to_string().is_empty() { "" } else { "\n" };
            let trailing = raw(Some(document.trailing()));
            let line_end = if trailing.is_empty() || trailing.ends_with('\n') { "" } else { "\n" };
            ours.decor_mut().set_prefix(format!("{trailing}{line_end}{gap}"));
            ours.set_position(Some(isize::MAX));
            document.set_trailing("");
        }
        ours.extend([("command", value("")), ("args", value("")), ("tool_timeout_sec", value(TOOL_TIMEOUT_SECONDS))]);
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        match document.entry(root).or_insert(implicit.into()) {
            Item::Table(servers) => drop(servers.insert(NAME, ours.into())),
            servers => drop(servers.as_inline_table_mut()?.insert(NAME, ours.into_inline_table().into())),
        }
    }
    let ours = document.get_mut(root)?.get_mut(NAME)?.as_table_like_mut()?;
    replace(ours, "command", entry.command.as_str().into());
    replace(ours, "args", entry.args.iter().collect::<Array>().into());
    Some(())
}

/// Keeps the comments around the old value.
fn replace(table: &mut dyn TableLike, key: &str, mut new: toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => drop(table.insert(key, new.into())),
    }
}

fn remove(document: &mut DocumentMut, root: &str) -> Option<()> {
    let servers = document.get_mut(root)?.as_table_like_mut()?;
    let Item::Table(ours) = servers.remove(NAME)? else { return Some(()) };
    // The comments above a header count as that table's, but are often the end of the one before.
    let above = raw(ours.decor().prefix());
    let above = above.strip_suffix('\n').filter(|rest| rest.is_empty() || rest.ends_with('\n')).unwrap_or(&above);
    let mut next: Option<isize> = None;
    each_header(document, &mut |table| {
        if table.position() > ours.position() && (next.is_none() || table.position() < next) {
            next = table.position();
        }
    });
    if next.is_none() {
        document.set_trailing(format!("{above}{}", raw(Some(document.trailing()))));
    }
    each_header(document, &mut |table| {
        if next.is_some() && table.position() == next {
            let prefix = format!("{above}{}", raw(table.decor().prefix()));
            table.decor_mut().set_prefix(prefix);
        }
    });
    Some(())
}

/// Visits the tables below `parent` that have a `[header]` of their own.
fn each_header(parent: &mut Table, visit: &mut dyn FnMut(&mut Table)) {
    for (_, item) in parent.iter_mut() {
        let tables = match item {
            Item::Table(table) => vec![table],
            Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
            Item::None | Item::Value(_) => Vec::new(),
        };
        for table in tables {
            if !table.is_implicit() && !table.is_dotted() {
                visit(table);
            }
            each_header(table, visit);
        }
    }
}

fn raw(text: Option<&RawString>) -> String {
    text.and_then(RawString::as_str).unwrap_or_default().replace('\r', "")
}

/// The editor ends every line with LF, and gathers dotted keys. So only the lines in which its output differs `before`
/// and `after` the edit are taken from it, with the ending of the file's first line.
fn patch(original: &str, before: &str, after: &str) -> String {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let head = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let lines = || original.split_inclusive('\n');
    let ending = if lines().next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let mut patched: String = lines().take(head).collect();
    if !patched.is_empty() && !patched.ends_with('\n') {
        patched += ending;
    }
    patched.extend(after[head..after.len() - tail].iter().flat_map(|line| [*line, ending]));
    patched.extend(lines().skip(before.len() - tail));
    patched
}

/// Enough of a conversion to read our entry and to compare the rest.
fn to_json(item: &Item) -> Value {
    match (item.as_table_like(), item) {
        (Some(table), _) => table.iter().map(|(key, item)| (key, to_json(item))).collect(),
        (_, Item::ArrayOfTables(tables)) => tables.iter().map(|table| to_json(&table.clone().into())).collect(),
        (_, Item::Value(toml_edit::Value::Array(items))) => {
            items.iter().map(|item| to_json(&item.clone().into())).collect()
        }
        (_, Item::Value(toml_edit::Value::String(text))) => text.value().as_str().into(),
        (_, scalar) => serde_json::json!([scalar.as_value().map(|value| value.clone().decorated("", "").to_string())]),
    }
}
