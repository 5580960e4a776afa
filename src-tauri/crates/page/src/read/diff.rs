//! What differs between two snapshots: `+` appeared, `-` vanished, `~` changed or moved.

use std::collections::HashSet;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::{
    lines::{Line, Lines, Parts, RefOf},
    records::DocumentKey,
};

/// The most that the `changes` of an action may hold.
const SUMMARY_BYTES: usize = 1000;
const SUMMARY_TEXT_BYTES: usize = 140;
/// A dialog makes a whole page vanish, which is not worth the room.
const SUMMARY_REMOVALS: usize = 6;

/// Lines that appeared or changed, in the page's order, then those that vanished, which have no ref.
pub fn compare(old: &Lines, new: &Lines) -> Lines {
    let mut input = InternedInput::default();
    input.update_before(keys(old));
    input.update_after(keys(new));
    let diff = Diff::compute(Algorithm::Myers, &input);
    let is_added = |index: usize| diff.is_added(index as u32);
    let is_removed = |index: usize| diff.is_removed(index as u32);

    let elements = |lines: &Lines| -> HashSet<_> { lines.all().iter().filter_map(element).collect() };
    let (were, are) = (elements(old), elements(new));
    let lives = |among: &HashSet<_>, line: &Line| element(line).is_some_and(|element| among.contains(&element));
    let added = new.only(is_added);
    let removed = old.only(|index| is_removed(index) && !lives(&are, &old.all()[index]));

    // A framework may replace an element by its like. Only the ref is news then.
    let replaced: HashSet<_> = with_ids(&removed).map(|line| content(&removed, line)).collect();
    let replacing: HashSet<_> =
        with_ids(&added).filter(|line| !lives(&were, line)).map(|line| content(&added, line)).collect();
    let mut changes = Lines::default();
    for line in added.all() {
        let known = lives(&were, line) || (line.id.is_some() && replaced.contains(&content(&added, line)));
        changes.copy(&added, line.marked(if known { '~' } else { '+' }));
    }
    let gone = removed.only(|index| {
        let line = &removed.all()[index];
        line.id.is_none() || !replacing.contains(&content(&removed, line))
    });
    for line in gone.all() {
        changes.copy(&gone, line.without_ref());
    }
    changes
}

fn element(line: &Line) -> Option<(DocumentKey, u32)> {
    Some((line.document, line.id?))
}

fn with_ids(lines: &Lines) -> impl Iterator<Item = &Line> {
    lines.all().iter().filter(|line| line.id.is_some())
}

/// What a line says, whichever options it was taken with.
fn content<'a>(lines: &'a Lines, line: &Line) -> Parts<'a> {
    Parts { url: "", bounds: "", ..lines.parts(line) }
}

/// Hashes, as a huge page's lines would take megabytes to intern.
fn keys(lines: &Lines) -> impl Iterator<Item = u64> {
    lines.all().iter().map(|line| super::digest((content(lines, line), element(line))))
}

/// The most telling of `changes` that fit in an action's result, and how many were left out.
pub fn summarize(changes: &Lines, ref_of: RefOf<'_>) -> Option<String> {
    let all = changes.all();
    let parents = changes.parents();
    let announces =
        |index: usize| matches!(changes.parts(&all[index]).role, "alert" | "alertdialog" | "dialog" | "status");
    let mut order: Vec<_> = (0..all.len()).collect();
    order.sort_by_cached_key(|index| {
        let announced = std::iter::successors(Some(*index), |index| parents[*index]).any(announces);
        (all[*index].mark == '-', !announced, all[*index].mark == '~' && all.len() > 12)
    });

    let mut room = SUMMARY_BYTES - "\n(99999 more changes)".len();
    let mut removals = 0;
    let mut chosen = HashSet::new();
    for index in order {
        let mut line = String::new();
        changes.print(index, SUMMARY_TEXT_BYTES, ref_of, &mut line);
        removals += usize::from(all[index].mark == '-');
        if line.len() >= room || removals > SUMMARY_REMOVALS {
            break;
        }
        room -= line.len() + 1;
        chosen.insert(index);
    }

    let shown = changes.only(|index| chosen.contains(&index));
    let mut text = String::new();
    for index in 0..shown.all().len() {
        shown.print(index, SUMMARY_TEXT_BYTES, ref_of, &mut text);
        text.push('\n');
    }
    match all.len() - chosen.len() {
        0 => text.pop().map(|_| text),
        left_out => Some(format!("{text}({left_out} more changes)")),
    }
}
