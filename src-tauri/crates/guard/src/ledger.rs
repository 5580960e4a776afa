//! Which tabs hold secrets, and which values must be kept out of replies. The values are only ever here.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use sctl_api::{
    Millis, Request, Result, TabId,
    ops::vault::{Field, Secret},
    state::{Marker, MarkerKind},
};

use crate::{Redactor, taint};

pub type Values = Vec<(Field, Secret)>;
/// A browser's ID, and one of its tabs.
pub type TabKey<'a> = (&'a str, TabId);

#[derive(Default)]
pub struct Ledger {
    marks: Vec<Mark>,
    /// The passwords of marks that have ended, while the browser's history or cookies may still spell them out.
    residue: Values,
    /// Of all passwords and codes.
    secrets: Option<Arc<Redactor>>,
    /// By browser, which tab opened which.
    openers: HashMap<String, HashMap<TabId, TabId>>,
}

#[derive(Clone)]
pub struct Mark {
    pub marker: Marker,
    /// None after a restart.
    pub held: Option<Held>,
}

#[derive(Clone, Default)]
pub struct Held {
    pub values: Values,
    /// The loader ID of the main document at the last fill.
    pub document: String,
    pub fields: Vec<FilledField>,
    /// Of all passwords and codes, and of this tab's usernames.
    redactor: Option<Arc<Redactor>>,
}

/// An input, by names that outlast the debugger's attachment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FilledField {
    /// The loader ID of its own document.
    pub document: String,
    pub node: i64,
}

impl Mark {
    pub fn is_of(&self, (browser, tab): TabKey<'_>) -> bool {
        self.marker.tab_id == tab && self.marker.browser == browser
    }
}

impl Ledger {
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn mark(&self, kind: MarkerKind, tab: TabKey<'_>) -> Option<&Mark> {
        self.marks.iter().find(|mark| mark.marker.kind == kind && mark.is_of(tab))
    }

    pub fn is_gate_closed(&self) -> bool {
        self.marks.iter().any(|mark| mark.marker.kind == MarkerKind::Gate)
    }

    /// For all that is not about one tab.
    pub fn secrets(&self) -> Option<Arc<Redactor>> {
        self.secrets.clone()
    }

    pub fn redactor(&self, tab: TabKey<'_>) -> Option<Arc<Redactor>> {
        let held = self.mark(MarkerKind::Taint, tab).and_then(|mark| mark.held.as_ref());
        held.and_then(|held| held.redactor.clone()).or_else(|| self.secrets())
    }

    /// May this call, which is addressed to the tab, run there?
    pub fn check(&self, tab: TabKey<'_>, request: &Request) -> Result<()> {
        match self.mark(MarkerKind::Taint, tab) {
            Some(Mark { held: None, .. }) => Err(taint::stale(tab.1)),
            Some(_) if !taint::is_safe(request) => Err(taint::tainted(tab.1)),
            None if !self.marks.is_empty() && taint::is_scripting(request) => {
                let kin = self.kin(tab);
                let mut marked = self.marks.iter().map(|mark| &mark.marker).filter(|marker| marker.browser == tab.0);
                let reached = marked.find(|marker| kin.contains(&marker.tab_id) || taint::is_browser_wide(request));
                reached.map_or(Ok(()), |marker| Err(taint::related(tab.1, marker.tab_id)))
            }
            _ => Ok(()),
        }
    }

    /// The other tabs that a script in this one may hold a window of.
    pub fn kin(&self, (browser, tab): TabKey<'_>) -> Vec<TabId> {
        let Some(openers) = self.openers.get(browser) else { return Vec::new() };
        let root =
            |tab| std::iter::successors(Some(tab), |tab| openers.get(tab).copied()).take(openers.len() + 1).last();
        let own = root(tab);
        openers.keys().copied().filter(|other| root(*other) == own).chain(own).filter(|other| *other != tab).collect()
    }

    /// Takes up markers that were stored before a restart.
    pub fn restore(&mut self, markers: Vec<Marker>) {
        self.marks.extend(markers.into_iter().map(|marker| Mark { marker, held: None }));
    }

    /// Notes values that are about to be sent to the main document with this loader ID.
    pub fn enter(&mut self, marker: Marker, values: Values, document: String, field: Option<FilledField>) {
        let former = self.take(marker.kind, (&marker.browser, marker.tab_id));
        let mut mark = former.unwrap_or_else(|| Mark { marker: marker.clone(), held: Some(Held::default()) });
        add_new(&mut mark.marker.origins, marker.origins);
        mark.marker.target_id = marker.target_id;
        if let Some(held) = &mut mark.held {
            add_new(&mut held.values, values);
            add_new(&mut held.fields, field);
            held.document = document;
        }
        self.marks.push(mark);
        self.rebuild();
    }

    /// Whether the tab, which was opened `at` that time, is now tainted with its opener. It may be told again.
    pub fn opened(&mut self, opener: TabKey<'_>, tab: TabId, at: Millis) -> bool {
        let Entry::Vacant(link) = self.openers.entry(opener.0.into()).or_default().entry(tab) else { return false };
        link.insert(opener.1);
        let of_opener = self.marks.iter().find(|mark| mark.is_of(opener) && mark.marker.since <= at).cloned();
        let is_marked = self.marks.iter().any(|mark| mark.is_of((opener.0, tab)));
        let Some(Mark { marker, held }) = of_opener.filter(|_| !is_marked) else { return false };
        let marker = Marker { kind: MarkerKind::Taint, tab_id: tab, target_id: String::new(), ..marker };
        self.marks.push(Mark { marker, held: held.map(|held| Held { fields: Vec::new(), ..held }) });
        true
    }

    /// The tabs that it opened stay kin of each other, and of its opener.
    pub fn closed(&mut self, (browser, tab): TabKey<'_>) {
        let Some(openers) = self.openers.get_mut(browser) else { return };
        let mut heir = openers.remove(&tab);
        openers.retain(|child, opener| {
            if *opener == tab {
                *opener = *heir.get_or_insert(*child);
            }
            child != opener
        });
    }

    /// Changes the markers of a tab, and tells whether it has any.
    pub fn amend(&mut self, tab: TabKey<'_>, change: impl Fn(&mut Marker)) -> bool {
        self.marks.iter_mut().filter(|mark| mark.is_of(tab)).map(|mark| change(&mut mark.marker)).count() > 0
    }

    /// Ends a mark. Its passwords are still redacted until they are given to [`Self::wipe`].
    pub fn end(&mut self, kind: MarkerKind, tab: TabKey<'_>) -> Option<(Marker, Values)> {
        let Mark { marker, held } = self.take(kind, tab)?;
        let mut passwords = held.unwrap_or_default().values;
        passwords.retain(|(field, _)| *field == Field::Password);
        self.residue.extend(passwords.clone());
        self.rebuild();
        Some((marker, passwords))
    }

    pub fn wipe(&mut self, passwords: &Values) {
        // One each: an earlier sign-in with the same password may have left traces.
        for password in passwords {
            self.residue.extract_if(.., |kept| kept == password).next();
        }
        self.rebuild();
    }

    fn take(&mut self, kind: MarkerKind, tab: TabKey<'_>) -> Option<Mark> {
        self.marks.extract_if(.., |mark| mark.marker.kind == kind && mark.is_of(tab)).next()
    }

    fn rebuild(&mut self) {
        let held = self.marks.iter().flat_map(|mark| &mark.held).flat_map(|held| &held.values);
        let secrets: Values =
            held.filter(|(field, _)| *field != Field::Username).chain(&self.residue).cloned().collect();
        self.secrets = Redactor::new(&secrets).map(Arc::new);
        for held in self.marks.iter_mut().flat_map(|mark| &mut mark.held) {
            let named = held.values.iter().any(|(field, _)| *field == Field::Username);
            held.redactor = named.then(|| Redactor::new(secrets.iter().chain(&held.values))).flatten().map(Arc::new);
        }
    }
}

fn add_new<T: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use sctl_api::catalogue;
    use serde_json::json;

    use super::*;

    fn fill(ledger: &mut Ledger, tab_id: TabId, field: Field, value: &str) {
        let marker = Marker {
            kind: MarkerKind::Taint,
            browser: "b".into(),
            tab_id,
            target_id: String::new(),
            owner: String::new(),
            origins: Vec::new(),
            selectors: Vec::new(),
            since: 0,
        };
        ledger.enter(marker, vec![(field, value.to_owned().into())], String::new(), None);
    }

    fn hides(redactor: Option<Arc<Redactor>>, text: &str) -> bool {
        redactor.is_some_and(|redactor| redactor.finds(text))
    }

    #[test]
    fn a_username_is_hidden_on_its_tab_and_a_password_everywhere_until_it_is_wiped() {
        let mut ledger = Ledger::default();
        fill(&mut ledger, 1, Field::Username, "ann");
        fill(&mut ledger, 2, Field::Password, "hunter2");
        assert!(hides(ledger.redactor(("b", 1)), "ann") && hides(ledger.redactor(("b", 1)), "hunter2"));
        assert!(!hides(ledger.redactor(("b", 2)), "ann") && hides(ledger.redactor(("c", 1)), "hunter2"));
        let (_, passwords) = ledger.end(MarkerKind::Taint, ("b", 2)).expect("a mark");
        assert!(hides(ledger.secrets(), "hunter2"));
        ledger.wipe(&passwords);
        assert!(ledger.secrets().is_none() && !hides(ledger.redactor(("b", 1)), "hunter2"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), cases: 64, failure_persistence: None, ..Default::default() })]

        /// Tabs from 3 on descend from tab 1 or tab 2, and some are closed again.
        #[test]
        fn script_is_refused_in_the_family_of_a_tainted_tab_and_nowhere_else(
            steps in prop::collection::vec((any::<prop::sample::Index>(), any::<bool>()), 0..16),
        ) {
            let (mut ledger, mut open) = (Ledger::default(), vec![(1, 1), (2, 2)]);
            for (new, (which, closes)) in (3..).zip(steps) {
                let index = which.index(open.len());
                if closes && open.len() > 1 {
                    ledger.closed(("b", open.remove(index).0));
                } else {
                    ledger.opened(("b", open[index].0), new, 0);
                    open.push((new, open[index].1));
                }
            }
            let (tainted, family) = open[open.len() - 1];
            fill(&mut ledger, tainted, Field::Password, "hunter2");
            let eval = catalogue::decode("page_eval", json!({"expression": "1"})).expect("a request");
            for (tab, root) in open {
                prop_assert_eq!(ledger.check(("b", tab), &eval).is_err(), root == family);
            }
        }
    }
}
