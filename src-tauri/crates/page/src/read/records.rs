//! Decodes the agent's facts (`agent/src/read/records.ts`) and joins those of all frames into one tree.

use std::collections::HashMap;

/// In a field, these stand for the characters that separate records and fields.
pub const LINE_FEED: char = '\u{1e}';
pub const TAB: char = '\u{1f}';

/// The role of a table cell that holds only text, which is then its name.
pub const TEXT_CELL: &str = "|";

/// Tells the documents of one tab apart.
pub type DocumentKey = u64;

/// The facts of one document.
#[derive(Debug, Default)]
pub struct Capture {
    pub document: DocumentKey,
    pub facts: String,
    /// Its frames, by the agent's ID of their element. `None` for one that could not be read.
    pub frames: HashMap<u32, Option<Capture>>,
}

impl Capture {
    /// A document whose frames were not looked into.
    pub fn shallow(document: DocumentKey, facts: &str) -> Self {
        Self { document, facts: facts.into(), frames: HashMap::new() }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Record<'a> {
    /// Empty for text, which is then the name.
    pub role: &'a str,
    pub name: &'a str,
    /// The agent's ID of the element, if it is to have a ref.
    pub id: Option<u32>,
    /// It takes clicks or text, whatever its role.
    pub actionable: bool,
    pub states: &'a str,
    pub value: &'a str,
    pub url: &'a str,
    pub bounds: &'a str,
}

impl<'a> Record<'a> {
    fn parse(encoded: &'a str) -> Self {
        let mut fields = fields(encoded);
        let mut next = || fields.next().unwrap_or_default();
        let (role, name, id) = (next(), next(), next());
        Self {
            role,
            name,
            id: id.trim_start_matches('*').parse().ok(),
            actionable: id.starts_with('*'),
            states: next(),
            value: next(),
            url: next(),
            bounds: next(),
        }
    }
}

/// Fields are a few bytes long, where `str::split` spends longer starting than searching.
pub fn fields(encoded: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(encoded);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(|byte| byte == b'\t').unwrap_or(text.len());
        rest = text.get(end + 1..);
        Some(&text[..end])
    })
}

fn records(facts: &str) -> impl Iterator<Item = (usize, &str)> {
    facts
        .split('\n')
        .filter_map(|line| line.split_once('\t').and_then(|(depth, rest)| Some((depth.parse().ok()?, rest))))
}

/// The agent's IDs of the frame elements among `facts`.
pub fn frame_ids(facts: &str) -> Vec<u32> {
    let any = facts.contains("\tiframe\t");
    records(if any { facts } else { "" })
        .filter(|(_, rest)| rest.starts_with("iframe\t"))
        .filter_map(|(_, rest)| Record::parse(rest).id)
        .collect()
}

/// Nodes in pre-order. Records are parsed on demand, which keeps a huge page's tree small.
pub struct Tree<'a>(Vec<Entry<'a>>);

struct Entry<'a> {
    encoded: &'a str,
    document: DocumentKey,
    descendants: u32,
    unavailable: bool,
}

/// Deeper nodes become siblings, which bounds both indentation and recursion.
const DEEPEST: usize = 96;

impl<'a> Tree<'a> {
    pub fn new(capture: &'a Capture) -> Self {
        let mut tree = Self(Vec::with_capacity(capture.facts.bytes().filter(|byte| *byte == b'\n').count()));
        tree.append(capture, 0);
        tree
    }

    fn append(&mut self, capture: &'a Capture, base: usize) {
        let mut open = Vec::new();
        for (depth, encoded) in records(&capture.facts) {
            self.close(&mut open, depth.min(DEEPEST.saturating_sub(base)));
            let is_frame = encoded.starts_with("iframe\t");
            let frame = is_frame.then(|| capture.frames.get(&Record::parse(encoded).id?)).flatten();
            open.push(self.0.len());
            let unavailable = matches!(frame, Some(None));
            self.0.push(Entry { encoded, document: capture.document, descendants: 0, unavailable });
            if let Some(Some(frame)) = frame {
                self.append(frame, base + open.len());
            }
        }
        self.close(&mut open, 0);
    }

    fn close(&mut self, open: &mut Vec<usize>, depth: usize) {
        let end = self.0.len();
        for index in open.drain(depth.min(open.len())..) {
            self.0[index].descendants = (end - index - 1) as u32;
        }
    }

    pub fn roots(&self) -> Nodes<'_> {
        Nodes(&self.0)
    }
}

/// A node with its subtree.
#[derive(Clone, Copy)]
pub struct Node<'a>(&'a [Entry<'a>]);

impl<'a> Node<'a> {
    pub fn record(self) -> Record<'a> {
        Record::parse(self.0[0].encoded)
    }

    pub fn role(self) -> &'a str {
        fields(self.0[0].encoded).next().unwrap_or_default()
    }

    pub fn is_text(self) -> bool {
        self.0[0].encoded.starts_with('\t')
    }

    pub fn document(self) -> DocumentKey {
        self.0[0].document
    }

    /// Whether this is a frame whose content could not be read.
    pub fn is_unavailable(self) -> bool {
        self.0[0].unavailable
    }

    pub fn children(self) -> Nodes<'a> {
        Nodes(&self.0[1..])
    }

    /// This node and all below it, in pre-order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (0..self.0.len()).filter_map(move |index| Nodes(&self.0[index..]).next())
    }

    /// The same for the same node of a tree, and for no other.
    pub fn address(self) -> usize {
        self.0.as_ptr().addr()
    }
}

/// Siblings.
#[derive(Clone)]
pub struct Nodes<'a>(&'a [Entry<'a>]);

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let (node, rest) = self.0.split_at(self.0.first()?.descendants as usize + 1);
        self.0 = rest;
        Some(Node(node))
    }
}
