//! The way back: a label for an element, such that it binds to that element and to no other.

use std::collections::HashMap;

use sctl_api::ops::{flow::Action, page::Label};

use super::{Element, Outline};
use crate::label::{fold, is_telling};

/// The landmarks that are tried, nearest first.
const MOST_LANDMARKS: usize = 40;
const LONGEST_LANDMARK: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Naming {
    pub name: String,
    pub role: Option<String>,
    pub near: Option<String>,
}

/// How often each name occurs on the whole page, for an outline that shows only a part of it.
#[derive(Default)]
pub struct Census(HashMap<String, Count>);

#[derive(Clone, Copy, Default)]
struct Count {
    controls: usize,
    all: usize,
}

impl Census {
    pub fn add(&mut self, name: &str, is_control: bool) {
        let count = self.0.entry(fold(name)).or_default();
        count.all += 1;
        count.controls += usize::from(is_control);
    }

    fn of(&self, name: &str) -> Count {
        self.0.get(name).copied().unwrap_or_default()
    }
}

impl Outline {
    /// The shortest label that does not depend on the order of like items.
    pub fn name(&self, action: Action, element: Element, census: &Census) -> Option<Naming> {
        let row = self.rows(0..self.nodes.len()).find(|row| self.nodes[*row].fact.element == Some(element))?;
        let node = &self.nodes[row];
        let name = self.shown_name(row);
        let attempt = |near: Option<&str>| {
            let binds = |role: &Option<&str>| {
                self.bind(action, Label { name, role: *role, near }).is_ok_and(|bound| bound.element == element)
            };
            let role = [None, Some(node.fact.role.as_str())].into_iter().find(binds)?;
            Some(Naming { name: name.into(), role: role.map(Into::into), near: near.map(Into::into) })
        };
        let seen = self.nodes.iter().filter(|other| other.fact.actionable && other.name == node.name).count();
        let alone = (census.of(&node.name).controls <= seen.max(1)).then(|| attempt(None)).flatten();
        alone.or_else(|| self.landmarks(row, census).into_iter().find_map(|near| attempt(Some(self.shown_name(near)))))
    }

    /// Names that occur in one place only, from the innermost container outwards, and in each the steadiest first.
    fn landmarks(&self, row: usize, census: &Census) -> Vec<usize> {
        let mut places: HashMap<&str, (usize, usize, usize)> = HashMap::new();
        for index in self.rows(0..self.nodes.len()) {
            let (_, last, count) = places.entry(&self.nodes[index].name).or_insert((index, index, 0));
            (*last, *count) = (index, *count + 1);
        }
        let unique = places.into_iter().filter(|(name, (first, last, count))| {
            // A picture and its caption, or a label and its field, are one place.
            let together = last - first <= 2 * count && !(*first..*last).contains(&row);
            // A namesake would only say which of them comes first.
            together
                && *name != self.nodes[row].name
                && is_telling(name)
                && name.len() <= LONGEST_LANDMARK
                && census.of(name).all <= *count
        });
        let mut found: Vec<_> = unique.map(|(_, (first, ..))| first).filter(|first| *first != row).collect();
        found.sort_by_cached_key(|index| {
            let node = &self.nodes[*index];
            let distance = self.lineage(row).position(|above| (above..self.nodes[above].end).contains(index));
            let is_title = node.fact.role == "heading" || node.fact.role == "link";
            (
                distance.unwrap_or(usize::MAX),
                node.name.contains(|c: char| c.is_ascii_digit()) && !is_title,
                !is_title,
                *index > row,
                index.abs_diff(row),
            )
        });
        found.truncate(MOST_LANDMARKS);
        found
    }
}
