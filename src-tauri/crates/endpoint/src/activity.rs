//! What the client has been doing, for the app and the audit log.

use std::collections::{HashMap, VecDeque};

const LATEST: usize = 8;
/// CDP has fewer, so only made-up methods go uncounted.
const MAX_METHODS: usize = 1000;

#[derive(Default)]
pub struct Activity {
    pub commands: u64,
    pub per_second: u32,
    /// Newest first, each once.
    pub latest: VecDeque<String>,
    this_second: u32,
    by_method: HashMap<String, u64>,
}

pub struct Tally {
    pub commands: u64,
    /// The most used first.
    pub methods: Vec<(String, u64)>,
}

impl Activity {
    pub fn count(&mut self, method: &str) {
        self.commands += 1;
        self.this_second = self.this_second.saturating_add(1);
        if let Some(count) = self.by_method.get_mut(method) {
            *count += 1;
        } else if self.by_method.len() < MAX_METHODS {
            self.by_method.insert(method.into(), 1);
        }
        let known = self.latest.iter().position(|known| known == method).and_then(|at| self.latest.remove(at));
        self.latest.push_front(known.unwrap_or_else(|| method.into()));
        self.latest.truncate(LATEST);
    }

    /// Ends a second, and says whether anything looks different for it.
    pub fn tick(&mut self) -> bool {
        let before = std::mem::replace(&mut self.per_second, std::mem::take(&mut self.this_second));
        before > 0 || self.per_second > 0
    }

    pub fn tally(&self) -> Tally {
        let mut methods: Vec<_> = self.by_method.clone().into_iter().collect();
        methods.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Tally { commands: self.commands, methods }
    }
}
