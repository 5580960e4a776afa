//! The recent snapshots of a tab: each client's last, to take differences from, and those that can be continued.

use std::sync::Arc;

use sctl_api::Location;

use super::{lines::Lines, records::DocumentKey};

/// Beyond either limit older snapshots are forgotten, though never the newest.
const MOST_BYTES: usize = 6 * 1024 * 1024;
const MOST_SNAPSHOTS: usize = 16;

#[derive(Default)]
pub struct History {
    /// Oldest first.
    snapshots: Vec<Arc<Snapshot>>,
    taken: u64,
}

pub struct Snapshot {
    pub subject: Subject,
    /// What its cursors carry.
    pub tag: u32,
    pub whole: Arc<Lines>,
    /// What was asked for, if it was cut short.
    pub unfinished: Option<Arc<Lines>>,
    pub documents: Vec<Document>,
}

/// Who looked at what.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject {
    pub viewer: String,
    pub page: DocumentKey,
    pub root: Option<String>,
}

/// Names a frame's document without keeping its tab alive.
pub struct Document {
    pub frame: String,
    pub key: DocumentKey,
    pub location: Location,
}

impl History {
    /// `salt` keeps the cursors of other tabs, and of earlier attachments, from fitting.
    pub fn next_tag(&mut self, salt: &str) -> u32 {
        self.taken += 1;
        super::digest((salt, self.taken)) as u32
    }

    pub fn last(&self, subject: &Subject) -> Option<Arc<Lines>> {
        self.snapshots.iter().rfind(|snapshot| snapshot.subject == *subject).map(|snapshot| snapshot.whole.clone())
    }

    /// The newest of the whole page, whoever took it.
    pub fn last_whole(&self, page: DocumentKey) -> Option<Arc<Lines>> {
        let is_whole = |snapshot: &&Arc<Snapshot>| snapshot.subject.page == page && snapshot.subject.root.is_none();
        self.snapshots.iter().rfind(is_whole).map(|snapshot| snapshot.whole.clone())
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Lines> {
        self.snapshots.iter().rev().map(|snapshot| &*snapshot.whole)
    }

    pub fn tagged(&self, tag: u32, page: DocumentKey) -> Option<Arc<Snapshot>> {
        self.snapshots.iter().find(|snapshot| snapshot.tag == tag && snapshot.subject.page == page).cloned()
    }

    pub fn add(&mut self, snapshot: Snapshot) {
        let is_useful = |old: &Snapshot| old.subject != snapshot.subject || old.unfinished.is_some();
        self.snapshots.retain(|old| old.subject.page == snapshot.subject.page && is_useful(old));
        self.snapshots.push(Arc::new(snapshot));
        while self.snapshots.len() > MOST_SNAPSHOTS || (self.snapshots.len() > 1 && self.older_bytes() > MOST_BYTES) {
            let superseded = (0..self.snapshots.len()).find(|index| {
                self.snapshots[index + 1..].iter().any(|newer| newer.subject == self.snapshots[*index].subject)
            });
            self.snapshots.remove(superseded.unwrap_or(0));
        }
    }

    fn older_bytes(&self) -> usize {
        let bytes = |snapshot: &Arc<Snapshot>| {
            let view = snapshot.unfinished.as_ref().filter(|view| !Arc::ptr_eq(view, &snapshot.whole));
            snapshot.whole.bytes() + view.map_or(0, |view| view.bytes())
        };
        self.snapshots.iter().rev().skip(1).map(bytes).sum()
    }
}
