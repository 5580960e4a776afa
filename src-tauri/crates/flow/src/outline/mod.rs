//! A page as labels see it: a flat list of controls and landmarks, each knowing the containers around it.

mod bind;
mod items;
mod naming;

pub use bind::{Bound, Unbound};
pub use naming::{Census, Naming};

use crate::label::{fold, is_telling};

/// The role of a container that has none of its own. Its name is its tag, followed by its classes.
pub const GROUP: &str = "#";
pub const TEXT: &str = "text";

/// A document, and the agent's number for an element in it.
pub type Element = (u64, u32);

/// One node of the page's tree.
#[derive(Debug, Clone, Default)]
pub struct Fact {
    pub depth: usize,
    pub role: String,
    pub name: String,
    pub value: String,
    /// Of a heading.
    pub level: u8,
    pub url: String,
    pub element: Option<Element>,
    /// It takes clicks or text, whatever its role.
    pub actionable: bool,
    /// Left, top, width and height, if asked for and in view.
    pub bounds: Option<[f64; 4]>,
}

#[derive(Debug)]
struct Node {
    fact: Fact,
    parent: Option<usize>,
    /// The index after its last descendant.
    end: usize,
    /// Folded, as is `value`. A nameless control has borrowed it.
    name: String,
    value: String,
    /// The node that the name is from.
    named_by: usize,
    /// The node whose name is the title of the list that this one is in.
    context: Option<usize>,
    is_landmark: bool,
    /// Whether it is a row of the outline.
    is_listed: bool,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In pre-order.
    nodes: Vec<Node>,
}

fn is_typeable(role: &str) -> bool {
    matches!(role, "textbox" | "searchbox" | "combobox" | "spinbutton")
}

fn is_clickable(role: &str) -> bool {
    matches!(role, "button" | "link" | "checkbox" | "radio" | "tab" | "menuitem" | "switch")
}

/// What the nodes of one child list take from those before and above them.
#[derive(Clone, Copy, Default)]
struct List {
    title: Option<usize>,
    last_field: Option<usize>,
}

impl Outline {
    /// `facts` are in pre-order.
    pub fn new(facts: impl IntoIterator<Item = Fact>) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for (index, fact) in facts.into_iter().enumerate() {
            while open.pop_if(|above| nodes[*above].fact.depth >= fact.depth).is_some() {}
            let role = fact.role.as_str();
            let name = if role == GROUP { String::new() } else { fold(&fact.name) };
            let is_control = is_typeable(role) || is_clickable(role);
            let is_landmark = !is_control && !matches!(role, "document" | "iframe") && is_telling(&name);
            let is_listed = is_control
                || is_landmark
                || matches!(role, "heading" | "slider" | "alert")
                || (fact.actionable && !name.is_empty());
            let (parent, value) = (open.last().copied(), fold(&fact.value));
            let (end, named_by) = (index + 1, index);
            nodes.push(Node { fact, parent, end, name, value, named_by, context: None, is_landmark, is_listed });
            open.push(index);
        }
        for index in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[index].parent {
                nodes[parent].end = nodes[parent].end.max(nodes[index].end);
            }
        }
        let mut outline = Self { nodes };
        outline.hand_down_titles();
        outline
    }

    fn hand_down_titles(&mut self) {
        let nodes = &mut self.nodes;
        let mut next_landmark = vec![None; nodes.len() + 1];
        for index in (0..nodes.len()).rev() {
            next_landmark[index] = nodes[index].is_landmark.then_some(index).or(next_landmark[index + 1]);
        }
        // The list of node `n`'s children is at `n + 1`, and that of the roots at 0.
        let mut lists = vec![List { title: next_landmark[0], last_field: None }; nodes.len() + 1];
        let mut previous_row: Option<usize> = None;
        for index in 0..nodes.len() {
            let Node { parent, end, is_landmark, .. } = nodes[index];
            let place = parent.map_or(0, |parent| parent + 1);
            let List { title, last_field } = lists[place];
            let role = nodes[index].fact.role.as_str();
            let (typeable, is_text) = (is_typeable(role), role == TEXT);
            let only_wraps = role == GROUP && nodes.get(index + 1).is_some_and(|child| child.end == end);
            let lender = if typeable { title } else { last_field.filter(|_| is_clickable(role)) };
            if let Some(lender) = lender.filter(|_| nodes[index].name.is_empty()) {
                (nodes[index].name, nodes[index].named_by) = (nodes[lender].name.clone(), nodes[lender].named_by);
            }
            nodes[index].context = title.filter(|title| !is_landmark && nodes[*title].name != nodes[index].name);
            if is_text && previous_row.is_some_and(|row| nodes[row].name == nodes[index].name) {
                nodes[index].is_listed = false;
            }
            previous_row = nodes[index].is_listed.then_some(index).or(previous_row);

            let first_inside = next_landmark[index + 1].filter(|landmark| *landmark < end);
            lists[index + 1] = List { title: first_inside.or(title), last_field };
            let passed = is_landmark.then_some(index).or(first_inside.filter(|_| only_wraps));
            lists[place] = List { title: passed.or(title), last_field: typeable.then_some(index).or(last_field) };
        }
    }

    /// Every node of the tree, rows or not.
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.nodes.iter().map(|node| &node.fact).filter(|fact| fact.role != GROUP)
    }

    /// Whether one node's name or value holds `text`, both being folded.
    pub fn mentions(&self, text: &str) -> bool {
        let text = fold(text);
        !text.is_empty() && self.nodes.iter().any(|node| node.name.contains(&text) || node.value.contains(&text))
    }

    fn rows(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = usize> + Clone {
        range.filter(|index| self.nodes[*index].is_listed)
    }

    /// A node and the containers around it, from the inside out.
    fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.nodes[*index].parent)
    }

    /// As the page spells it.
    fn shown_name(&self, index: usize) -> &str {
        &self.nodes[self.nodes[index].named_by].fact.name
    }
}
