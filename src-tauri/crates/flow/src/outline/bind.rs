//! Finds the one row that a label means, or says why there is none.

use sctl_api::{
    Code, Error,
    ops::{flow::Action, page::Label},
    text,
};

use super::{Element, Node, Outline, TEXT, is_clickable, is_typeable};
use crate::label::{EXACT, fold, score, score_words};

const MOST_CANDIDATES: usize = 12;
/// Of a landmark, that are followed up.
const MOST_REPEATS: usize = 20;
const LONGEST_CANDIDATE: usize = 80;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bound {
    pub element: Element,
    /// Knowing which plain elements the page listens to for clicks could not change the result.
    pub is_plain: bool,
    /// What a field holds had a part in it.
    pub by_value: bool,
}

#[derive(Debug)]
pub struct Unbound {
    pub is_tie: bool,
    /// `role:name`.
    candidates: Vec<String>,
}

impl Unbound {
    pub fn error(&self, action: &str, Label { name, near, .. }: Label<'_>) -> Error {
        let (code, what) =
            if self.is_tie { (Code::TargetAmbiguous, "ambiguous target") } else { (Code::NotFound, "no target") };
        let near = near.map(|near| format!(" near={}", text::label(near, 200))).unwrap_or_default();
        let (name, candidates) = (text::label(name, 200), self.candidates.join(";"));
        code.error(format!("{what} for {action} name={name}{near} candidates={candidates}"))
    }
}

/// How well a row's role suits an action. Of two rows whose names match equally, the better suited one wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suits {
    /// It works, as a `<div>` with a click handler does for a button.
    Too,
    Well,
}

fn suits(node: &Node, action: Action, wanted: Option<&str>) -> Option<Suits> {
    let role = node.fact.role.as_str();
    let (well, too) = match (wanted, action) {
        (Some(wanted), _) => (role == wanted || (role, wanted) == (TEXT, "StaticText"), false),
        (None, Action::Type | Action::Fill | Action::Secret) => {
            (is_typeable(role), matches!(role, "Date" | "DateTime" | "InputTime" | "ColorWell" | "slider"))
        }
        (None, Action::Select) => (role == "combobox", role == "listbox"),
        (None, Action::Click | Action::Hover) => {
            let roles = [
                "generic",
                "DisclosureTriangle",
                "menuitemcheckbox",
                "menuitemradio",
                "treeitem",
                "image",
                "heading",
                "listitem",
                "cell",
                "row",
            ];
            (is_clickable(role), node.fact.actionable && roles.contains(&role))
        }
        (None, Action::Scroll | Action::Navigate | Action::Press | Action::Check) => {
            (!matches!(role, TEXT | "heading"), true)
        }
    };
    node.fact.element.and(well.then_some(Suits::Well).or(too.then_some(Suits::Too)))
}

/// The rows that rank highest, of those that rank at all.
fn best<R: Ord>(rows: impl Iterator<Item = usize>, rank: impl Fn(usize) -> Option<R>) -> Vec<usize> {
    let ranked: Vec<_> = rows.filter_map(|row| Some((row, rank(row)?))).collect();
    let top = ranked.iter().map(|(_, rank)| rank).max();
    ranked.iter().filter(|(_, rank)| Some(rank) == top).map(|(row, _)| *row).collect()
}

impl Outline {
    pub fn bind(&self, action: Action, label: Label<'_>) -> Result<Bound, Unbound> {
        let Some(near) = label.near else { return self.bind_near(action, label, None) };
        let landmarks = self.landmarks_named(&fold(near))?;
        let bound = self.bind_near(action, label, landmarks.first().copied())?;
        // A title is often repeated within its card. Where a repeat leads to another control, either could be meant.
        let repeats = landmarks.iter().skip(1).take(MOST_REPEATS);
        let mut others = repeats.filter_map(|landmark| self.bind_near(action, label, Some(*landmark)).ok());
        match others.any(|other| other.element != bound.element) {
            true => Err(self.unbound(true, landmarks.into_iter())),
            false => Ok(bound),
        }
    }

    fn bind_near(&self, action: Action, label: Label<'_>, landmark: Option<usize>) -> Result<Bound, Unbound> {
        let name = fold(label.name);
        let weighs = matches!(action, Action::Type | Action::Fill | Action::Secret | Action::Select);
        let rank = |row: usize| {
            let suits = suits(&self.nodes[row], action, label.role)?;
            let [by_name, by_value, by_context] = self.scores(row, &name);
            let (by_value, by_context) = if weighs { (by_value, by_context) } else { (0, 0) };
            (by_name + by_value > 0).then_some((by_name, suits, by_value, by_context))
        };
        let scope = landmark.map_or(0..self.nodes.len(), |landmark| self.around(landmark, |row| rank(row).is_some()));
        let in_play = self.rows(scope).filter(|row| Some(*row) != landmark);

        let found = best(in_play.clone(), rank);
        let row = match (&found[..], landmark) {
            ([], _) => {
                let named = best(in_play.clone(), |row| Some(score(&self.nodes[row].name, &name)).filter(|n| *n > 0));
                let usable = |row: &usize| suits(&self.nodes[*row], action, label.role).is_some();
                let others = in_play.filter(usable).filter(|row| !named.contains(row));
                return Err(self.unbound(false, named.iter().copied().chain(others)));
            }
            ([only], _) => *only,
            ([first, ..], Some(landmark)) => found.iter().copied().find(|row| *row > landmark).unwrap_or(*first),
            ([first, rest @ ..], None) if rest.iter().all(|other| self.are_one_link(*first, *other)) => *first,
            _ => return Err(self.unbound(true, found.into_iter())),
        };
        let node = &self.nodes[row];
        // A label stands right beside its control. Any other text with that name may turn out to be a control.
        let namesake = |other: usize| other.abs_diff(row) > 1 && self.nodes[other].name == name;
        let is_plain = landmark.is_none()
            && score(&node.name, &name) == EXACT
            && node.named_by == row
            && (weighs || !(0..self.nodes.len()).any(namesake))
            && (weighs || is_clickable(&node.fact.role));
        let by_value = score(&node.value, &name) > 0
            || landmark.zip(label.near).is_some_and(|(row, near)| score(&self.nodes[row].value, &fold(near)) > 0);
        let element = node.fact.element.ok_or_else(|| self.unbound(false, found.into_iter()))?;
        Ok(Bound { element, is_plain, by_value })
    }

    /// The modal dialog that makes the rest of the page inert, and so is all that there is.
    pub fn sole_dialog(&self) -> Option<&str> {
        let first = self.nodes.first().filter(|first| first.end == self.nodes.len())?;
        let title = self.nodes.iter().find(|node| node.is_landmark).unwrap_or(first);
        matches!(first.fact.role.as_str(), "dialog" | "alertdialog").then_some(&title.fact.name)
    }

    fn scores(&self, row: usize, query: &str) -> [u32; 3] {
        let node = &self.nodes[row];
        [&node.name, &node.value, self.context(row)].map(|text| score_words(text, query))
    }

    fn context(&self, row: usize) -> &str {
        self.nodes[row].context.map_or("", |title| &self.nodes[title].name)
    }

    /// The best matches, if there are any and they have one name.
    fn landmarks_named(&self, near: &str) -> Result<Vec<usize>, Unbound> {
        let rank = |row| Some(self.scores(row, near)).filter(|scores| *scores != [0; 3]);
        let found = best(self.rows(0..self.nodes.len()), rank);
        let name = |row: &usize| &self.nodes[*row].name;
        match &found[..] {
            [first, rest @ ..] if rest.iter().all(|other| !name(other).is_empty() && name(other) == name(first)) => {
                Ok(found)
            }
            _ => Err(self.unbound(!found.is_empty(), found.into_iter())),
        }
    }

    fn are_one_link(&self, first: usize, other: usize) -> bool {
        let wording = |row: usize| (&self.nodes[row].name, self.context(row), &self.nodes[row].fact.url);
        let (name, context, url) = wording(first);
        // A script decides what these do.
        let is_idle = url.is_empty()
            || url.starts_with("javascript:")
            || url.split_once('#').is_some_and(|(_, fragment)| fragment.len() < 2);
        !name.is_empty() && !context.is_empty() && !is_idle && wording(other) == wording(first)
    }

    fn unbound(&self, is_tie: bool, rows: impl Iterator<Item = usize>) -> Unbound {
        let show = |row: usize| {
            format!("{}:{}", self.nodes[row].fact.role, text::label(self.shown_name(row), LONGEST_CANDIDATE))
        };
        Unbound { is_tie, candidates: rows.take(MOST_CANDIDATES).map(show).collect() }
    }
}
