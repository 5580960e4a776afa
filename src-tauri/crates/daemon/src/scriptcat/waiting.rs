//! The requests that await the person in ScriptCat's own pages, for the app to point at.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use sctl_api::{Code, Result};

use super::ScriptCat;
use crate::hub::Hub;

const MAX_WAITING: usize = 20;

#[derive(Default)]
pub(super) struct List(Mutex<BTreeMap<u64, Entry>>);

struct Entry {
    scriptcat: String,
    /// None while ScriptCat may be about to answer by itself.
    shown: Option<String>,
}

/// Has a place in the list until it is dropped.
pub struct Waiting<'a>(&'a Hub, u64);

impl List {
    pub fn at(&self, id: &str) -> Vec<String> {
        self.0.lock().values().filter(|entry| entry.scriptcat == id).filter_map(|entry| entry.shown.clone()).collect()
    }
}

impl<'a> Waiting<'a> {
    pub fn join(hub: &'a Hub, cat: &ScriptCat) -> Result<Self> {
        let mut list = hub.scriptcats.waiting.0.lock();
        if list.values().filter(|entry| entry.scriptcat == cat.paired.id).count() >= MAX_WAITING {
            return Err(Code::RateLimited
                .error(format!("{MAX_WAITING} requests wait for the person in ScriptCat; let some of them end")));
        }
        let key = list.last_key_value().map_or(0, |(key, _)| key + 1);
        list.insert(key, Entry { scriptcat: cat.paired.id.clone(), shown: None });
        Ok(Self(hub, key))
    }

    pub fn show(&self, sentence: String) {
        self.0.scriptcats.waiting.0.lock().entry(self.1).and_modify(|entry| entry.shown = Some(sentence));
        self.0.changes.announce();
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if self.0.scriptcats.waiting.0.lock().remove(&self.1).is_some_and(|entry| entry.shown.is_some()) {
            self.0.changes.announce();
        }
    }
}
