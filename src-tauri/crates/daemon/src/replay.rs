//! Each client's latest actions, for the replay app. They are kept in memory only.

use std::collections::VecDeque;

use parking_lot::Mutex;
use sctl_api::{
    Location,
    ops::trace::{KEPT, PastAction},
};
use sctl_guard::Place;

use crate::screen::RuleScreen;

/// Of all clients together.
const MOST_ACTIONS: usize = 20 * KEPT;

#[derive(Default)]
pub struct Replay(Mutex<VecDeque<(String, PastAction, Place)>>);

impl Replay {
    pub fn note(&self, client: &str, action: PastAction, page: &Location) {
        let mut actions = self.0.lock();
        if actions.len() == MOST_ACTIONS {
            actions.pop_front();
        }
        actions.push_back((client.into(), action, Place::of(page)));
    }

    /// Oldest first, without those on a site that has been blocked since.
    pub fn of(&self, screen: &RuleScreen) -> Vec<PastAction> {
        let actions = self.0.lock();
        let shown =
            actions.iter().rev().filter(|(client, _, place)| *client == screen.client && !screen.hides_place(place));
        let mut latest: Vec<_> = shown.take(KEPT).map(|(_, action, _)| action.clone()).collect();
        latest.reverse();
        latest
    }
}
