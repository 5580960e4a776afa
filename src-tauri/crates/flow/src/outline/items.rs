//! Tells the rows, cards and list items of a page from the rest of its layout, so that `near` stays within one.

use std::ops::Range;

use super::{GROUP, Node, Outline, TEXT};

impl Node {
    fn is_item(&self) -> bool {
        matches!(self.fact.role.as_str(), "row" | "listitem" | "article")
    }

    fn is_cell(&self) -> bool {
        matches!(self.fact.role.as_str(), "cell" | "gridcell" | "columnheader" | "rowheader")
    }

    /// Whether the two would play the same part in their items.
    fn parallels(&self, other: &Self) -> bool {
        (&self.fact.role, self.fact.level) == (&other.fact.role, other.fact.level) && self.is_listed
    }

    fn shares_class(&self, other: &Self) -> bool {
        let theirs = other.shape().1;
        self.shape().1.iter().any(|class| theirs.contains(class))
    }

    /// The role, or for a plain container the tag, with the classes.
    fn shape(&self) -> (&str, Vec<&str>) {
        if self.fact.role != GROUP {
            return (&self.fact.role, Vec::new());
        }
        let mut words = self.fact.name.split(' ');
        (words.next().unwrap_or_default(), words.collect())
    }
}

impl Outline {
    /// The nodes that are near `landmark`: its item if it is in one of several, else all that follow it.
    pub(super) fn around(&self, landmark: usize, is_candidate: impl Fn(usize) -> bool) -> Range<usize> {
        let holds_candidate = |item: usize| self.rows(item..self.nodes[item].end).any(&is_candidate);
        let is_titled = self.nodes[landmark].fact.role != TEXT;
        let mut innermost = None;
        for item in self.lineage(landmark).filter(|item| self.nodes[*item].end > item + 1) {
            let node = &self.nodes[item];
            let mut likes = self.siblings(item).filter(|other| self.are_alike(item, *other, landmark)).peekable();
            if likes.peek().is_none() {
                continue;
            }
            let is_card = node.is_item() || likes.clone().any(|other| node.shares_class(&self.nodes[other]));
            // A table can lie in a card, but mere layout around it does not belong to its rows.
            if !is_card && innermost.is_some_and(|inner: usize| self.nodes[inner].fact.role == "row") {
                break;
            }
            // The cells of a row are alike, yet belong together.
            if holds_candidate(item) || (!node.is_cell() && likes.any(holds_candidate)) {
                return self.within(item, landmark);
            }
            if is_card || (is_titled && !node.is_cell()) {
                innermost.get_or_insert(item);
            }
        }
        innermost.map_or(landmark..self.nodes.len(), |item| self.within(item, landmark))
    }

    /// What precedes the landmark counts too, unless it is under an earlier title of the same kind.
    fn within(&self, item: usize, landmark: usize) -> Range<usize> {
        let follows_title = (item..landmark).any(|before| self.nodes[before].parallels(&self.nodes[landmark]));
        (if follows_title && !self.nodes[item].is_item() { landmark } else { item })..self.nodes[item].end
    }

    fn siblings(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        let list = self.nodes[index].parent.map_or(0..self.nodes.len(), |parent| parent + 1..self.nodes[parent].end);
        let next = move |sibling: &usize| Some(self.nodes[*sibling].end).filter(|next| *next < list.end);
        std::iter::successors(Some(list.start), next).filter(move |sibling| *sibling != index)
    }

    /// Whether `other` is built like `item`, which holds the landmark.
    fn are_alike(&self, item: usize, other: usize, landmark: usize) -> bool {
        let ((kind, classes), (other_kind, other_classes)) = (self.nodes[item].shape(), self.nodes[other].shape());
        let landmark = &self.nodes[landmark];
        // A sold-out card may have other classes than its neighbours, but it still has a heading like theirs.
        let styled_apart = landmark.fact.role != "heading"
            && !classes.is_empty()
            && !other_classes.is_empty()
            && !self.nodes[item].shares_class(&self.nodes[other]);
        // A card with a click handler is `generic`, and the same card without one is a plain container.
        let is_plain = |index: usize| matches!(self.nodes[index].fact.role.as_str(), GROUP | "generic");
        let same_kind =
            kind == other_kind || (is_plain(item) && is_plain(other) && [kind, other_kind].contains(&"generic"));
        let has_parallel = || self.nodes[other..self.nodes[other].end].iter().any(|node| node.parallels(landmark));
        same_kind && (self.nodes[item].is_item() || (!styled_apart && has_parallel()))
    }
}
