//! Finds the main content of a page. In doubt it keeps: clutter costs tokens, but a lost paragraph costs the answer.

use std::collections::{HashMap, HashSet};

use super::records::{Node, Nodes};

/// With less prose than this, a page is an index or an app, and its links are its content.
const SHORTEST_ARTICLE: usize = 250;

/// The nodes to show, and the addresses of those within them to leave out.
pub struct Selection<'a> {
    pub roots: Vec<Node<'a>>,
    pub clutter: HashSet<usize>,
}

impl<'a> Selection<'a> {
    pub fn whole(roots: Nodes<'a>) -> Self {
        Self { roots: roots.collect(), clutter: HashSet::new() }
    }

    pub fn main_content(roots: Nodes<'a>) -> Self {
        let mut weights = Weights::default();
        let page = roots.clone().fold(Weight::default(), |sum, root| sum.plus(weights.measure(root)));
        let heaviest = |role: &str| {
            let candidates = roots.clone().flat_map(Node::subtree).filter(|node| node.role() == role);
            candidates.max_by_key(|node| weights.of(*node).text())
        };
        let main = heaviest("main").filter(|main| weights.of(*main).prose * 4 >= page.prose.max(1));
        let mut selection = Self::whole(roots.clone());
        if let Some(main) = main {
            selection.roots = vec![main];
        }
        let total = main.map_or(page, |main| weights.of(main));

        for node in selection.roots.iter().flat_map(|root| root.subtree()) {
            let weight = weights.of(node);
            if node.role() == "aside" && !weight.titled && weight.prose * 2 < total.prose {
                selection.clutter.insert(node.address());
            }
        }
        if main.is_none() && total.prose >= SHORTEST_ARTICLE {
            selection.drop_link_lists(roots, &weights, total);
        }
        selection
    }

    /// Follows the container that holds most of the prose, and drops the menus beside it at each level.
    fn drop_link_lists(&mut self, mut siblings: Nodes<'a>, weights: &Weights, total: Weight) {
        let is_body = |node: &Node<'_>| {
            weights.of(*node).prose * 3 >= total.prose * 2 && node.children().any(|child| child.role() == "block")
        };
        while let Some(body) = siblings.clone().find(is_body) {
            for sibling in siblings.filter(|sibling| sibling.address() != body.address()) {
                let weight = weights.of(sibling);
                let is_menu = weight.links >= 3 && weight.linked > weight.prose * 2;
                if is_menu && !weight.titled && weight.linked < total.prose && sibling.role() != "table" {
                    self.clutter.insert(sibling.address());
                }
            }
            if body.role() == "article" {
                return;
            }
            siblings = body.children();
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Weight {
    /// Bytes of text outside links, and within them.
    prose: usize,
    linked: usize,
    links: usize,
    /// It holds a top heading that is not just a link home.
    titled: bool,
}

impl Weight {
    fn text(self) -> usize {
        self.prose + self.linked
    }

    fn plus(self, other: Self) -> Self {
        Self {
            prose: self.prose + other.prose,
            linked: self.linked + other.linked,
            links: self.links + other.links,
            titled: self.titled || other.titled,
        }
    }
}

/// Of containers only: a huge page is mostly cells and text.
#[derive(Default)]
struct Weights(HashMap<usize, Weight>);

impl Weights {
    fn of(&self, node: Node<'_>) -> Weight {
        self.0.get(&node.address()).copied().unwrap_or_default()
    }

    fn measure(&mut self, node: Node<'_>) -> Weight {
        let record = node.record();
        let own = Weight { prose: record.name.trim().len() + record.value.len(), ..Weight::default() };
        let mut weight = node.children().fold(own, |sum, child| sum.plus(self.measure(child)));
        match record.role {
            "link" => return Weight { linked: weight.text(), links: 1, ..Weight::default() },
            "heading" => weight.titled = record.states == "1" && weight.prose > 0,
            "article" | "aside" | "block" | "iframe" | "list" | "main" | "table" => {
                self.0.insert(node.address(), weight);
            }
            _ => {}
        }
        weight
    }
}
