//! Where callers' scripts have been, and so could be lying in wait for a secret.

use std::collections::{HashMap, HashSet};

use sctl_api::{Millis, TabId};
use sctl_store::{Note, StoreError};

use super::{State, Vault};
use crate::{clock, online::Online};

/// Back can restore only so many documents of a tab.
const REMEMBERED_DOCUMENTS: usize = 16;

/// Of one browser.
#[derive(Default)]
pub(super) struct Scripts {
    /// By tab, the loader ID and the origin of the latest documents that one has run in.
    documents: HashMap<TabId, Vec<(String, String)>>,
    /// By tab, the origins at which one could reach it through a window. It can then pass from each document of these
    /// tabs to the next, so no reload is sure to end it.
    exposed: HashMap<TabId, HashSet<String>>,
    /// When a CDP client last left. It may have been in any older document.
    cdp_client_left: Millis,
}

impl Scripts {
    pub fn closed(&mut self, tab: TabId) {
        self.documents.remove(&tab);
        self.exposed.remove(&tab);
    }
}

impl Vault {
    pub(super) async fn restore_scripts(&self) -> Result<(), StoreError> {
        let store = &self.0.store;
        for (browser, note) in store.notes(Note::Exposed).await? {
            if let Some((Ok(tab), origin)) = note.split_once(' ').map(|(tab, origin)| (tab.parse(), origin)) {
                self.state().past(&browser).scripts.exposed.entry(tab).or_default().insert(origin.into());
            }
        }
        for (browser, left) in store.notes(Note::CdpClient).await?.into_iter().collect::<HashMap<_, _>>() {
            match left.parse() {
                Ok(left) => self.state().past(&browser).scripts.cdp_client_left = left,
                Err(_still_there) => self.cdp_client_left(&browser),
            }
        }
        Ok(())
    }

    pub fn cdp_client_came(&self, browser: &str) {
        self.note_soon(Note::CdpClient, browser, String::new());
    }

    pub fn cdp_client_left(&self, browser: &str) {
        let now = clock::now();
        self.state().past(browser).scripts.cdp_client_left = now;
        self.note_soon(Note::CdpClient, browser, now.to_string());
    }

    pub(super) fn script_runs(&self, browser: &str, tab: TabId, document: &str, origin: &str) {
        let mut state = self.state();
        let known = state.past(browser).scripts.documents.entry(tab).or_default();
        if !known.iter().any(|(known, _)| known == document) {
            known.truncate(REMEMBERED_DOCUMENTS);
            known.insert(0, (document.into(), origin.into()));
            self.note_soon(Note::Scripted, browser, document.into());
            self.expose(&mut state, browser, tab, &[origin.into()]);
        }
    }

    /// After the ledger has heard that `opener` opened a tab.
    pub(super) fn pass_on_scripts(&self, browser: &Online, opener: TabId) {
        let shown = browser.engine.document(opener);
        let mut state = self.state();
        let Scripts { documents, exposed, .. } = &state.past(&browser.id).scripts;
        let documents = documents.get(&opener).into_iter().flatten();
        let running = documents.filter(|(document, _)| shown.as_ref().is_none_or(|shown| shown == document));
        let origins = running.map(|(_, origin)| origin).chain(exposed.get(&opener).into_iter().flatten());
        let origins: Vec<_> = origins.cloned().collect();
        self.expose(&mut state, &browser.id, opener, &origins);
    }

    fn expose(&self, state: &mut State, browser: &str, tab: TabId, origins: &[String]) {
        let kin = state.ledger.kin((browser, tab));
        for &tab in kin.iter().chain((!kin.is_empty()).then_some(&tab)) {
            for origin in origins {
                if state.past(browser).scripts.exposed.entry(tab).or_default().insert(origin.clone()) {
                    self.note_soon(Note::Exposed, browser, format!("{tab} {origin}"));
                }
            }
        }
    }

    /// Of the document with this loader ID and origin, which the tab shows.
    pub async fn is_scripted(
        &self,
        (browser, tab): (&str, TabId),
        document: Option<&str>,
        origin: &str,
    ) -> Result<bool, StoreError> {
        let remembered = {
            let mut state = self.state();
            let Scripts { documents, exposed, .. } = &state.past(browser).scripts;
            let mut documents = documents.get(&tab).into_iter().flatten();
            documents.any(|(known, _)| Some(known.as_str()) == document)
                || exposed.get(&tab).is_some_and(|origins| origins.contains(origin))
        };
        let is_this = |(of, noted): &(String, String)| of == browser && Some(noted.as_str()) == document;
        Ok(remembered || self.0.store.notes(Note::Scripted).await?.iter().any(is_this))
    }

    pub(super) fn had_cdp_client_since(&self, browser: &str, time: Millis) -> bool {
        time <= self.state().past(browser).scripts.cdp_client_left
    }
}
