//! Writes the content of a page as Markdown.

use std::collections::HashSet;

use super::{
    article::Selection,
    records::{LINE_FEED, Node, TAB},
};

/// A cell that spans more columns or rows than this is taken to span this many.
const WIDEST_SPAN: usize = 64;

pub fn render(selection: &Selection<'_>) -> String {
    Writer { clutter: &selection.clutter }.blocks(selection.roots.iter().copied(), "\n\n")
}

struct Writer<'a> {
    clutter: &'a HashSet<usize>,
}

impl Writer<'_> {
    fn kept<'n>(&self, nodes: impl Iterator<Item = Node<'n>>) -> impl Iterator<Item = Node<'n>> {
        nodes.filter(|node| !self.clutter.contains(&node.address()))
    }

    fn blocks<'n>(&self, nodes: impl Iterator<Item = Node<'n>>, gap: &str) -> String {
        let mut out = String::new();
        let mut add = |block: &str| {
            if !block.is_empty() {
                out.extend([if out.is_empty() { "" } else { gap }, block]);
            }
        };
        let mut run = String::new();
        for node in self.kept(nodes) {
            if is_inline(node) {
                self.inline(node, Within::default(), &mut run);
            } else {
                add(&paragraph(&std::mem::take(&mut run)));
                add(&self.block(node, gap));
            }
        }
        add(&paragraph(&run));
        out
    }

    fn block(&self, node: Node<'_>, gap: &str) -> String {
        let record = node.record();
        match record.role {
            "heading" => match self.one_line(node) {
                text if text.is_empty() => text,
                text => format!("{} {text}", "#".repeat(record.states.parse().unwrap_or(2).min(6))),
            },
            "list" => self.list(node),
            "table" => self.table(node),
            "blockquote" => prefixed(&self.blocks(node.children(), "\n\n"), "> ", "> "),
            "separator" => "---".into(),
            "pre" => {
                let code = restored(record.value);
                let fence = fence(&code, 3);
                match code.trim_end() {
                    "" => String::new(),
                    code => format!("{fence}{}\n{code}\n{fence}", record.states),
                }
            }
            "iframe" if node.is_unavailable() => "(a frame that cannot be read)".into(),
            _ => self.blocks(node.children(), gap),
        }
    }

    fn list(&self, list: Node<'_>) -> String {
        let mut number = list.record().states.parse::<i64>().ok();
        let mut items = Vec::new();
        for child in self.kept(list.children()) {
            let content = self.blocks(std::iter::once(child), "\n");
            if child.role() == "listitem" {
                let marker = number.map_or("- ".into(), |number| format!("{number}. "));
                number = number.map(|number| number + 1);
                items.push(prefixed(&content, &marker, &" ".repeat(marker.len())));
            } else {
                let indent = if child.role() == "list" { "  " } else { "" };
                items.push(prefixed(&content, indent, indent));
            }
        }
        items.retain(|item| !item.is_empty());
        items.join("\n")
    }

    fn table(&self, table: Node<'_>) -> String {
        // Tables within tables, or headings in them, lay a page out; they hold no records.
        if table.subtree().skip(1).any(|node| matches!(node.role(), "table" | "pre") || node.record().states == "1") {
            return self.blocks(table.children(), "\n\n");
        }
        let (mut rows, mut caption) = (Vec::new(), Vec::new());
        self.find(table, "row", &mut rows, &mut caption);
        let mut spans = Vec::new();
        let rows: Vec<_> = rows.into_iter().map(|row| self.cells(row, &mut spans)).collect();
        let width = rows.iter().map(Vec::len).max().unwrap_or_default();

        let mut out = self.blocks(caption.into_iter(), "\n\n");
        for (index, mut cells) in rows.into_iter().filter(|cells| !cells.is_empty()).enumerate() {
            if index == 0 {
                cells.resize(width, String::new());
                out.push_str(if out.is_empty() { "" } else { "\n\n" });
                out += &format!("| {} |\n|{}", cells.join(" | "), " --- |".repeat(width));
            } else {
                out += &format!("\n| {} |", cells.join(" | "));
            }
        }
        out
    }

    /// Sorts what is below `parent` into nodes with this role, and the rest.
    fn find<'n>(&self, parent: Node<'n>, role: &str, found: &mut Vec<Node<'n>>, rest: &mut Vec<Node<'n>>) {
        for child in self.kept(parent.children()) {
            if child.role() == role {
                found.push(child);
            } else if child.subtree().any(|node| node.role() == role) {
                self.find(child, role, found, rest);
            } else if !child.is_text() || !child.record().name.trim().is_empty() {
                rest.push(child);
            }
        }
    }

    /// `spans` tells, by column, how many more rows a cell from above covers.
    fn cells(&self, row: Node<'_>, spans: &mut Vec<usize>) -> Vec<String> {
        let (mut nodes, mut strays) = (Vec::new(), Vec::new());
        self.find(row, "cell", &mut nodes, &mut strays);
        let mut cells = Vec::new();
        for cell in nodes.into_iter().chain(strays) {
            while spans.get(cells.len()).is_some_and(|rows| *rows > 0) {
                cells.push(String::new());
            }
            let (columns, rows) = cell.record().states.split_once(' ').unwrap_or_default();
            let [columns, rows] = [columns, rows].map(|span| span.parse().unwrap_or(1).clamp(1, WIDEST_SPAN));
            let end = cells.len() + columns;
            spans.resize(spans.len().max(end), 0);
            spans[cells.len()..end].fill(rows);
            cells.push(self.one_line(cell).replace('|', "\\|"));
            cells.resize(end, String::new());
        }
        spans.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        cells
    }

    fn one_line(&self, node: Node<'_>) -> String {
        let mut text = String::new();
        self.inline(node, Within::default(), &mut text);
        text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn inline(&self, node: Node<'_>, within: Within, out: &mut String) {
        let record = node.record();
        let content = |within: Within| {
            let mut text = String::new();
            self.kept(node.children()).for_each(|child| self.inline(child, within, &mut text));
            text
        };
        match record.role {
            "" => escape(record.name, within.link, out),
            "break" => out.push('\n'),
            "image" if !record.name.is_empty() => {
                out.push_str("![");
                escape(record.name, true, out);
                *out += &format!("]({})", destination(record.url));
            }
            "link" if !within.link && !record.url.is_empty() && !record.url.starts_with("javascript:") => {
                let text = content(Within { link: true, ..within }).replace('\n', " ");
                surround("[", &text, &format!("]({})", destination(record.url)), out);
            }
            "strong" if !within.strong => surround("**", &content(Within { strong: true, ..within }), "**", out),
            "emphasis" if !within.emphasis => surround("*", &content(Within { emphasis: true, ..within }), "*", out),
            "deletion" => surround("~~", &content(within), "~~", out),
            "code" | "pre" if node.children().all(Node::is_text) => {
                let code: String = node.subtree().map(Node::record).flat_map(|part| [part.name, part.value]).collect();
                let code = restored(&code).replace('\n', " ");
                let (fence, pad) = (fence(&code, 1), if code.contains('`') { " " } else { "" });
                surround(&format!("{fence}{pad}"), &code, &format!("{pad}{fence}"), out);
            }
            "code" | "link" | "strong" | "emphasis" => out.push_str(&content(within)),
            _ => out.extend([" ", &content(within), " "]),
        }
    }
}

/// The formats that are open, which do not nest.
#[derive(Clone, Copy, Default)]
struct Within {
    link: bool,
    strong: bool,
    emphasis: bool,
}

fn is_inline(node: Node<'_>) -> bool {
    match node.role() {
        "" | "break" | "image" | "link" => true,
        "code" | "deletion" | "emphasis" | "strong" => node.children().all(is_inline),
        _ => false,
    }
}

/// Markers must touch their text, so its outer spaces go outside them.
fn surround(open: &str, text: &str, close: &str, out: &mut String) {
    let space = |present: bool| if present { " " } else { "" };
    match text.trim() {
        "" => out.push_str(space(!text.is_empty())),
        inner => out.extend([space(text.starts_with(' ')), open, inner, close, space(text.ends_with(' '))]),
    }
}

/// Tidies the spaces of inline text, and keeps its lines from starting a heading, list, quote or table.
fn paragraph(text: &str) -> String {
    let tidy = |line: &str| {
        let mut line = line.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let digits = line.bytes().take_while(u8::is_ascii_digit).count();
        let is_marker = match digits {
            0 => {
                line.starts_with(['#', '>', '|', '=']) || ["- ", "+ ", "--", "~~~"].iter().any(|m| line.starts_with(m))
            }
            _ => line[digits..].starts_with(". ") || line[digits..].starts_with(") "),
        };
        if is_marker {
            line.insert(digits, '\\');
        }
        line
    };
    text.lines().map(tidy).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn prefixed(text: &str, first: &str, others: &str) -> String {
    let prefixes = std::iter::once(first).chain(std::iter::repeat(others));
    let lines = prefixes.zip(text.lines()).map(|(prefix, line)| format!("{prefix}{line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// Escapes only what would otherwise be read as markup.
fn escape(text: &str, in_link: bool, out: &mut String) {
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let next = chars.peek().copied();
        let is_markup = match c {
            '\\' | '*' | '`' => true,
            '[' => in_link,
            ']' => in_link || matches!(next, Some('(' | ':') | None),
            '<' => next.is_none_or(|next| next.is_ascii_alphabetic() || matches!(next, '/' | '!' | '?')),
            '_' => !out.ends_with(char::is_alphanumeric),
            '=' => out.ends_with("[ref"),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(if c.is_control() { ' ' } else { c });
    }
}

fn restored(field: &str) -> String {
    let restore = |c: char| match c {
        LINE_FEED => '\n',
        TAB => '\t',
        _ if c.is_control() => ' ',
        _ => c,
    };
    field.chars().map(restore).collect()
}

/// Backticks that `code` cannot close.
fn fence(code: &str, shortest: usize) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(shortest.max(longest_run + 1))
}

fn destination(url: &str) -> String {
    url.replace('(', "%28").replace(')', "%29").replace(' ', "%20")
}
