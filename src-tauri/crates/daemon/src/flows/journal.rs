//! Agents' recent steps. They hold typed text, so they are kept in memory only.

use std::collections::VecDeque;

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;
use sctl_api::{
    Code, Result, TabId,
    ops::{flow::RecentStep, page::ActionResult},
};
use sctl_flow::record::{self, Deed, Entry};
use sctl_guard::Place;
use sctl_page::Trace;

use crate::clock;

const MOST_STEPS: usize = 300;

#[derive(Default)]
pub struct Journal(Mutex<VecDeque<Noted>>);

#[derive(Clone)]
struct Noted {
    step: RecentStep,
    browser: String,
    deed: Shared<BoxFuture<'static, Deed>>,
}

impl Journal {
    /// Finding the step's label is left to another thread, so that the call does not wait for it.
    pub fn note(&self, client: &str, browser: &str, tab_id: TabId, summary: String, trace: Trace) {
        let lost = |_| Deed { step: Err("sctl failed to make a step of it"), doubt: None, from: String::new() };
        let deed = tokio::task::spawn_blocking(|| trace.into_deed()).map(move |deed| deed.unwrap_or_else(lost));
        let mut steps = self.0.lock();
        let id = steps.back().map_or(1, |last| last.step.id + 1);
        let step = RecentStep {
            id,
            at: clock::now(),
            client: client.into(),
            tab_id,
            site: String::new(),
            summary,
            problem: None,
        };
        if steps.len() == MOST_STEPS {
            steps.pop_front();
        }
        steps.push_back(Noted { step, browser: browser.into(), deed: deed.boxed().shared() });
    }

    /// What the tab's last step expected did not come, and the tab is at `url`.
    pub fn retract_expectation(&self, browser: &str, tab: TabId, url: String) {
        let mut steps = self.0.lock();
        let Some(last) = steps.iter_mut().rfind(|noted| noted.step.tab_id == tab && noted.browser == browser) else {
            return;
        };
        let retract = move |mut deed: Deed| {
            if let Ok(step) = &mut deed.step {
                (step.expect_url, step.expect_text) = (None, None);
                record::expect(step, &deed.from, &ActionResult { url, ..ActionResult::default() });
            }
            deed
        };
        last.deed = last.deed.clone().map(retract).boxed().shared();
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Oldest first.
    pub async fn recent(&self) -> Vec<RecentStep> {
        let noted = self.0.lock().clone();
        let mut steps = Vec::new();
        for Noted { step, deed, .. } in noted {
            let Deed { step: made, from, .. } = deed.await;
            steps.push(RecentStep {
                site: Place::of_url(&from).site().into(),
                summary: made.as_ref().map_or(step.summary.clone(), sctl_api::ops::flow::Step::intent),
                problem: made.err().map(Into::into),
                ..step
            });
        }
        steps
    }

    /// In the order in which they were done.
    pub async fn deeds(&self, ids: &[u32]) -> Result<Vec<Entry>> {
        let noted: Vec<_> = self.0.lock().iter().filter(|noted| ids.contains(&noted.step.id)).cloned().collect();
        if let Some(id) = ids.iter().find(|id| !noted.iter().any(|noted| noted.step.id == **id)) {
            let kept = format!("only the last {MOST_STEPS} since sctl started are kept");
            return Err(Code::NotFound.error(format!("there is no recent step {id}; {kept}")));
        }
        let mut entries = Vec::new();
        for Noted { step, browser, deed } in noted {
            entries.push(Entry { id: step.id, tab: (browser, step.tab_id), deed: deed.await });
        }
        Ok(entries)
    }
}
