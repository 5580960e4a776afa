//! Lays a tree of facts out as lines, leaving out what tells a reader nothing.

use std::borrow::Cow;

use super::{
    lines::Lines,
    records::{Capture, Node, Nodes, Record, TEXT_CELL, Tree},
};

const NO_TEXT: &[&str] = &[];
/// A larger `main` is nearly the whole page, and indenting all of that tells nothing.
const LARGEST_INDENTED_MAIN: usize = 2000;

pub fn lay_out(capture: &Capture) -> Lines {
    let mut lines = Lines::default();
    for node in worth_showing(Tree::new(capture).roots(), "") {
        add(&mut lines, node, 0);
    }
    lines.shrink_to_fit();
    lines
}

fn add(lines: &mut Lines, node: Node<'_>, depth: u16) {
    let record = node.record();
    let document = node.document();
    if node.is_text() || record.role == TEXT_CELL {
        return lines.push(depth, document, Record { role: "text", ..Record::default() }, &[record.name]);
    }
    if node.is_unavailable() {
        return lines.push(depth, document, Record { id: None, states: "unavailable", ..record }, NO_TEXT);
    }
    if record.role == "row" {
        return add_row(lines, node, depth);
    }
    let children = worth_showing(node.children(), record.name);
    match children[..] {
        [only] if is_bare(record) && record.role == "listitem" => add(lines, only, depth),
        [only] if is_bare(record) && only.is_text() => lines.push(depth, document, record, &[only.record().name]),
        _ => {
            lines.push(depth, document, record, NO_TEXT);
            let is_page = record.role == "main" && is_bare(record) && node.subtree().count() > LARGEST_INDENTED_MAIN;
            children.into_iter().for_each(|child| add(lines, child, depth + u16::from(!is_page)));
        }
    }
}

/// Cells that hold only text share a line, the first of them with the row.
fn add_row(lines: &mut Lines, row: Node<'_>, depth: u16) {
    let mut cells = row.children().peekable();
    let mut record = row.record();
    if record.states.is_empty() && row.children().any(|cell| cell.role() == "columnheader") {
        record.states = "header";
    }
    let mut line_depth = depth;
    loop {
        let mut texts = Vec::new();
        while let Some(text) = cells.peek().and_then(|cell| plain_text(*cell)) {
            texts.push(text);
            cells.next();
        }
        if line_depth == depth || !texts.is_empty() {
            lines.push(line_depth, row.document(), record, &texts);
        }
        (record, line_depth) = (Record { role: "cell", ..Record::default() }, depth + 1);

        let Some(cell) = cells.next() else { return };
        let content = worth_showing(cell.children(), "");
        // Columns can be counted as long as each cell but the last is one line.
        if is_bare_cell(cell) && (content.len() == 1 || cells.peek().is_none()) {
            content.into_iter().for_each(|child| add(lines, child, line_depth));
        } else {
            add(lines, cell, line_depth);
        }
    }
}

fn plain_text(cell: Node<'_>) -> Option<Cow<'_, str>> {
    if cell.role() == TEXT_CELL {
        return Some(cell.record().name.into());
    }
    if !is_bare_cell(cell) {
        return None;
    }
    cell.children().filter(|child| !is_empty(*child)).try_fold(Cow::Borrowed(""), |joined, child| {
        let text = child.is_text().then(|| child.record().name)?;
        Some(if joined.is_empty() { text.into() } else { joined + " " + text })
    })
}

fn is_bare_cell(node: Node<'_>) -> bool {
    matches!(node.role(), "cell" | "gridcell" | "columnheader" | "rowheader") && is_bare(node.record())
}

/// Whether a node has nothing but its role.
fn is_bare(record: Record<'_>) -> bool {
    record.id.is_none() && record.name.is_empty() && record.states.is_empty() && record.value.is_empty()
}

fn is_empty(node: Node<'_>) -> bool {
    !node.is_text() && node.subtree().all(|node| is_bare(node.record()))
}

/// Leaves out empty containers, and text that the parent's name holds or that is the label of a neighbour.
fn worth_showing<'a>(siblings: Nodes<'a>, parent_name: &str) -> Vec<Node<'a>> {
    let siblings: Vec<_> = siblings.filter(|node| !is_empty(*node)).collect();
    let mut shown = Vec::with_capacity(siblings.len());
    // A label names one control: an equal text on its other side is something else.
    let mut labelled = None;
    for (index, node) in siblings.iter().enumerate() {
        if node.is_text() {
            let text = node.record().name;
            let names =
                |other: &usize| labelled != Some(*other) && siblings.get(*other).is_some_and(|o| labels(text, *o));
            if let Some(neighbour) = [index + 1, index.wrapping_sub(1)].into_iter().find(names) {
                labelled = Some(neighbour);
                continue;
            }
            if holds_phrase(parent_name, text) {
                continue;
            }
        }
        shown.push(*node);
    }
    shown
}

fn labels(text: &str, node: Node<'_>) -> bool {
    !matches!(node.role(), "" | TEXT_CELL | "link" | "button" | "heading" | "generic") && node.record().name == text
}

fn holds_phrase(name: &str, phrase: &str) -> bool {
    name.find(phrase).is_some_and(|at| {
        !name[..at].ends_with(char::is_alphanumeric) && !name[at + phrase.len()..].starts_with(char::is_alphanumeric)
    })
}
