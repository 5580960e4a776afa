//! A snapshot as lines that lack only their refs, which are allocated as lines are printed.

use std::fmt::Write;

use super::records::{DocumentKey, LINE_FEED, Record, TAB, fields};

/// Gives the number of the ref of an element, by its document and the agent's ID.
pub type RefOf<'a> = &'a dyn Fn(DocumentKey, u32) -> u64;

#[derive(Debug, Default)]
pub struct Lines {
    /// Every line's [`Parts`], with tabs between them.
    text: String,
    lines: Vec<Line>,
}

#[derive(Debug, Clone, Copy)]
pub struct Line {
    start: u32,
    end: u32,
    pub depth: u16,
    /// What the line begins with.
    pub mark: char,
    pub document: DocumentKey,
    pub id: Option<u32>,
    pub actionable: bool,
}

impl Line {
    pub fn marked(self, mark: char) -> Self {
        Self { mark, ..self }
    }

    pub fn without_ref(self) -> Self {
        Self { id: None, ..self }
    }
}

/// The texts of a line, escaped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Parts<'a> {
    pub role: &'a str,
    pub name: &'a str,
    pub states: &'a str,
    pub value: &'a str,
    /// Text that follows the colon without quotes.
    pub text: &'a str,
    pub url: &'a str,
    pub bounds: &'a str,
}

impl Lines {
    /// Adds the line of a node. The `texts` in it are cells, with bars between them, if its role is `row` or `cell`.
    pub fn push(&mut self, depth: u16, document: DocumentKey, record: Record<'_>, texts: &[impl AsRef<str>]) {
        let start = self.text.len() as u32;
        let out = &mut self.text;
        for part in [record.role, record.name, record.states, record.value] {
            escape(part, Some('"'), out);
            out.push('\t');
        }
        let separator = matches!(record.role, "row" | "cell").then_some('|');
        for (index, text) in texts.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { " | " });
            escape(text.as_ref(), separator, out);
        }
        for part in [record.url, record.bounds] {
            out.push('\t');
            escape(part, None, out);
        }
        let Record { id, actionable, .. } = record;
        self.lines.push(Line { start, end: out.len() as u32, depth, mark: '-', document, id, actionable });
    }

    /// Adds a line of `source`, or an altered copy of one.
    pub fn copy(&mut self, source: &Self, line: Line) {
        let start = self.text.len() as u32;
        self.text.push_str(&source.text[line.start as usize..line.end as usize]);
        self.lines.push(Line { start, end: self.text.len() as u32, ..line });
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.lines.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.all())
    }

    pub fn all(&self) -> &[Line] {
        &self.lines
    }

    pub fn parts(&self, line: &Line) -> Parts<'_> {
        let mut parts = fields(&self.text[line.start as usize..line.end as usize]);
        let mut next = || parts.next().unwrap_or_default();
        Parts { role: next(), name: next(), states: next(), value: next(), text: next(), url: next(), bounds: next() }
    }

    /// For each line, the index of the nearest line above it that is less deep.
    pub fn parents(&self) -> Vec<Option<usize>> {
        let mut open: Vec<usize> = Vec::new();
        let parent_of = |(index, line): (usize, &Line)| {
            while open.pop_if(|above| self.lines[*above].depth >= line.depth).is_some() {}
            let parent = open.last().copied();
            open.push(index);
            parent
        };
        self.lines.iter().enumerate().map(parent_of).collect()
    }

    /// The lines that `keep` picks, each indented under the ancestors that are picked too.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::default();
        let mut open: Vec<u16> = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            while open.pop_if(|depth| *depth >= line.depth).is_some() {}
            if keep(index) {
                kept.copy(self, Line { depth: open.len() as u16, ..*line });
                open.push(line.depth);
            }
        }
        kept
    }

    /// Prints a line, without a line end. Each of its texts is cut at `longest` bytes.
    pub fn print(&self, index: usize, longest: usize, ref_of: RefOf<'_>, out: &mut String) {
        let line = &self.lines[index];
        let parts = self.parts(line);
        let indent = usize::from(line.depth) * 2;
        let mut put = |before: &str, text: &str, after: &str| {
            if !text.is_empty() {
                let kept = clip(text, longest);
                out.extend([before, kept, if kept.len() < text.len() { "…" } else { "" }, after]);
            }
        };
        put(&format!("{:indent$}{} ", "", line.mark), parts.role, "");
        put(" \"", parts.name, "\"");
        parts.states.split(' ').for_each(|state| put(" [", state, "]"));
        put(" [box=", parts.bounds, "]");
        if let Some(id) = line.id {
            put(" [ref=e", &ref_of(line.document, id).to_string(), "]");
        }
        put(": \"", parts.value, "\"");
        put(": ", parts.text, "");
        if !parts.url.is_empty() {
            put(&format!("\n{:indent$}  - /url: ", ""), parts.url, "");
        }
    }
}

/// At most `longest` bytes of escaped text, ending neither within a character nor within an escape.
fn clip(text: &str, longest: usize) -> &str {
    if text.len() <= longest {
        return text;
    }
    let kept = &text[..text.floor_char_boundary(longest)];
    match kept.rfind('\\') {
        Some(at) if kept.len() - at < "\\u0000".len() => kept[..at].trim_end_matches('\\'),
        _ => kept,
    }
}

/// Writes page text so that it can neither end its line, nor end its field at `delimiter`, nor pass for a ref.
/// With `"` as the delimiter, the result is the inside of a JSON string.
pub fn escape(text: &str, delimiter: Option<char>, out: &mut String) {
    let mut copied = 0;
    for (at, c) in text.char_indices() {
        let short = match c {
            'a'..='z' | ' ' | '0'..='9' | 'A'..='Z' => continue,
            '\n' | LINE_FEED => Some('n'),
            '\t' | TAB => Some('t'),
            '\\' if delimiter.is_some() => Some(c),
            _ if Some(c) == delimiter => Some(c),
            '=' if text[..at].ends_with("[ref") => None,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
            _ if c.is_control() => None,
            _ => continue,
        };
        out.push_str(&text[copied..at]);
        copied = at + c.len_utf8();
        match short {
            Some(letter) => out.extend(['\\', letter]),
            None => _ = write!(out, "\\u{:04x}", u32::from(c)),
        }
    }
    out.push_str(&text[copied..]);
}
