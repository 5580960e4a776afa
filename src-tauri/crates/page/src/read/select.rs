//! Narrower views of a snapshot: the matches of a query, and the outline.

use std::collections::HashMap;

use super::lines::{Line, Lines, Parts, escape};

/// A longer row is a page's layout, not a record.
const LONGEST_ROW: usize = 24;

/// The lines whose text contains `query`, in any case, with their ancestors. A table row comes whole.
pub fn matching(lines: &Lines, query: &str) -> Lines {
    let query = query.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let spellings = [Some('"'), Some('|'), None].map(|delimiter| {
        let mut escaped = String::new();
        escape(&query, delimiter, &mut escaped);
        escaped
    });
    let holds_query = |text: &str| {
        let text = text.to_lowercase();
        spellings.iter().any(|spelling| text.contains(spelling))
    };
    let parents = lines.parents();
    let mut keep = vec![false; parents.len()];
    for (index, line) in lines.all().iter().enumerate() {
        let parts = lines.parts(line);
        if [parts.name, parts.value, parts.text, parts.url].into_iter().any(holds_query) {
            keep_with_ancestors(&mut keep, &parents, index, |_| true);
        }
    }
    for (index, row) in lines.all().iter().enumerate() {
        if keep[index] && lines.parts(row).role == "row" {
            let below = lines.all()[index + 1..].iter().take(LONGEST_ROW + 1);
            let length = below.take_while(|line| line.depth > row.depth).count();
            if length <= LONGEST_ROW {
                keep[index..=index + length].fill(true);
            }
        }
    }
    lines.only(|index| keep[index])
}

fn keep_with_ancestors(keep: &mut [bool], parents: &[Option<usize>], index: usize, wanted: impl Fn(usize) -> bool) {
    keep[index] = true;
    for ancestor in std::iter::successors(parents[index], |ancestor| parents[*ancestor]) {
        if keep[ancestor] {
            break;
        }
        keep[ancestor] = wanted(ancestor);
    }
}

/// Controls, headings and alerts, and for a control that its name does not tell apart, the text that does.
pub fn outline(lines: &Lines) -> Lines {
    let all = lines.all();
    let parts = |index: usize| lines.parts(&all[index]);
    let mut counts: HashMap<_, u32> = HashMap::new();
    for line in all {
        *counts.entry(wording(lines.parts(line))).or_default() += 1;
    }
    let is_unique = |index: usize| counts.get(&wording(parts(index))) == Some(&1);
    let is_label = |index: usize| {
        let Parts { name, text, .. } = parts(index);
        is_unique(index) && (name.contains(char::is_alphabetic) || text.contains(char::is_alphabetic))
    };
    let parents = lines.parents();
    let is_item = |index: usize| matches!(parts(index).role, "row" | "listitem" | "article");
    let frames_content = |index: usize| {
        let Parts { role, name, .. } = parts(index);
        !name.is_empty() || matches!(role, "iframe" | "dialog" | "alertdialog" | "form")
    };

    let mut keep = vec![false; all.len()];
    let mut last_label = None;
    for (index, line) in all.iter().enumerate() {
        let Parts { role, name, .. } = parts(index);
        let in_alert = parents[index].is_some_and(|parent| parts(parent).role == "alert");
        if line.actionable || in_alert || matches!(role, "heading" | "alert" | "iframe") {
            keep_with_ancestors(&mut keep, &parents, index, frames_content);
        }
        if line.actionable && role != "option" && (name.is_empty() || !is_unique(index)) {
            let item = std::iter::successors(parents[index], |above| parents[*above]).find(|above| is_item(*above));
            let in_item = item.and_then(|item| subtree(all, item).take(LONGEST_ROW).find(|near| is_label(*near)));
            let text_before = index.checked_sub(1).filter(|before| name.is_empty() && parts(*before).role == "text");
            for label in [item, in_item.or(last_label), text_before].into_iter().flatten() {
                keep[label] = true;
            }
        } else if is_label(index) && !follows_heading(lines, last_label, &keep) {
            last_label = Some(index);
        }
    }
    lines.only(|index| keep[index])
}

/// A heading labels what follows it better than the text beneath it does, until a control has followed.
fn follows_heading(lines: &Lines, label: Option<usize>, keep: &[bool]) -> bool {
    label.is_some_and(|label| {
        let mut since = keep[label + 1..].iter().take(LONGEST_ROW);
        lines.parts(&lines.all()[label]).role == "heading" && !since.any(|kept| *kept)
    })
}

fn wording(parts: Parts<'_>) -> (&str, &str, &str) {
    (parts.role, parts.name, parts.text)
}

fn subtree(all: &[Line], root: usize) -> impl Iterator<Item = usize> {
    (root..all.len()).take_while(move |index| *index == root || all[*index].depth > all[root].depth)
}
