//! Protected entry: the tabs that hold secrets, what that forbids, and the values that are kept out of every reply.

mod ending;
mod fill;
mod form;
mod guarding;
mod lift;
mod recover;
mod scripts;
mod steps;
mod watch;

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
    sync::Arc,
};

use parking_lot::Mutex;
use sctl_api::{
    Millis, Result, TabId,
    state::{Marker, MarkerKind},
};
use sctl_guard::{Ledger, Mark, taint};
use sctl_page::Secrecy;
use sctl_store::{Note, Store, StoreError};

pub use self::{
    fill::fill,
    form::enter,
    guarding::{admit, gives_receipt, target},
    recover::recover,
    steps::origin_of,
    watch::{note_created, notice, watch},
};
use crate::hub::Changes;

#[derive(Clone)]
pub struct Vault(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    store: Store,
    changes: Changes,
}

/// What is known of a browser's past, which decides where a secret may go.
#[derive(Default)]
struct Past {
    scripts: scripts::Scripts,
    /// Tabs that a whole form was entered in, whose console and requests are never recorded again.
    muted: HashSet<TabId>,
    scans: HashMap<TabId, lift::LastScan>,
    /// When marked tabs were closed.
    closings: Vec<RangeInclusive<Millis>>,
}

#[derive(Default)]
struct State {
    ledger: Ledger,
    pasts: HashMap<String, Past>,
    /// The entries that are running now.
    executing: usize,
}

impl State {
    fn past(&mut self, browser: &str) -> &mut Past {
        self.pasts.entry(browser.into()).or_default()
    }
}

impl Vault {
    pub fn new(store: Store, changes: Changes) -> Self {
        Self(Arc::new(Shared { state: Mutex::default(), store, changes }))
    }

    /// Takes up what an earlier run left. If that cannot be read, the daemon does not start.
    pub async fn restore(&self) -> Result<(), StoreError> {
        let (mut markers, closings) = (self.0.store.markers().await?, self.0.store.notes(Note::Closed).await?);
        // A policy outlasts even a forgotten pairing. A browser with none was a managed one, and ended with that run.
        let ever_paired = self.0.store.browser_policies().await?;
        markers.retain(|marker| ever_paired.contains_key(&marker.browser));
        self.restore_scripts().await?;
        let mut state = self.state();
        state.ledger.restore(markers);
        for (browser, span) in closings {
            let ends = span.split_once('-').and_then(|(from, to)| Some(from.parse().ok()?..=to.parse().ok()?));
            state.past(&browser).closings.extend(ends);
        }
        Ok(())
    }

    /// For the page engine of this browser.
    pub fn secrecy(&self, browser: &str) -> Arc<dyn Secrecy> {
        Arc::new(guarding::OfBrowser { vault: self.clone(), browser: browser.into() })
    }

    pub fn is_gate_closed(&self) -> bool {
        self.state().ledger.is_gate_closed()
    }

    pub fn check_gate(&self) -> Result<()> {
        let state = self.state();
        if state.ledger.is_gate_closed() { Err(taint::gate_closed(state.executing > 0)) } else { Ok(()) }
    }

    /// Also counts those from before a restart.
    pub fn tainted_tabs(&self) -> usize {
        self.state().ledger.marks().iter().filter(|mark| mark.marker.kind == MarkerKind::Taint).count()
    }

    /// Whether a restart would lose values that are being redacted for a tab.
    pub fn holds_values(&self) -> bool {
        self.state().ledger.marks().iter().any(|mark| mark.held.is_some())
    }

    pub fn is_tainted(&self, browser: &str, tab: TabId) -> bool {
        self.state().ledger.mark(MarkerKind::Taint, (browser, tab)).is_some()
    }

    /// May a CDP client have this browser?
    pub fn check_cdp(&self, browser: &str) -> Result<()> {
        self.check_gate()?;
        self.marks_of(browser).first().map_or(Ok(()), |mark| Err(refusal(mark)))
    }

    /// For text that leaves by another way than a reply.
    pub fn redact(&self, text: &str) -> String {
        let secrets = self.state().ledger.secrets();
        secrets.map_or(Cow::Borrowed(text), |secrets| secrets.redact(text)).into_owned()
    }

    pub fn redact_json(&self, json: &mut serde_json::Value) {
        let secrets = self.state().ledger.secrets();
        secrets.map(|secrets| secrets.redact_json(json));
    }

    /// The browser has gone for good, with its profile.
    pub fn browser_ended(&self, browser: &str) {
        for Mark { marker, .. } in self.marks_of(browser) {
            let ledger = &mut self.state().ledger;
            if let Some((_, passwords)) = ledger.end(marker.kind, (browser, marker.tab_id)) {
                ledger.wipe(&passwords);
            }
        }
        self.state().pasts.remove(browser);
        self.save_soon();
    }

    fn state(&self) -> parking_lot::MutexGuard<'_, State> {
        self.0.state.lock()
    }

    fn marks_of(&self, browser: &str) -> Vec<Mark> {
        self.state().ledger.marks().iter().filter(|mark| mark.marker.browser == browser).cloned().collect()
    }

    /// Puts the markers on the disk as they are now.
    async fn save(&self) -> Result<(), StoreError> {
        self.0.changes.announce();
        let this = self.clone();
        let current =
            move || -> Vec<Marker> { this.state().ledger.marks().iter().map(|mark| mark.marker.clone()).collect() };
        self.0.store.save_markers(current).await.inspect_err(|cause| tracing::error!("{cause}"))
    }

    fn save_soon(&self) {
        let this = self.clone();
        tokio::spawn(async move { this.save().await.is_ok() });
    }

    fn note_soon(&self, note: Note, browser: &str, value: String) {
        let (store, browser) = (self.0.store.clone(), browser.to_owned());
        tokio::spawn(async move { store.add_note(note, browser, value).await.is_ok() });
    }
}

fn refusal(mark: &Mark) -> sctl_api::Error {
    if mark.held.is_some() { taint::tainted(mark.marker.tab_id) } else { taint::stale(mark.marker.tab_id) }
}
