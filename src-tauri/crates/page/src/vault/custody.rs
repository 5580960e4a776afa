//! A tab's turn, held across the steps of an entry.

use std::{sync::Arc, time::Duration};

use sctl_api::{
    Code, Error, Millis, TabId,
    ops::{page::LoadState, vault::Reason},
};
use serde::Deserialize;
use serde_json::json;
use tokio::{sync::OwnedMutexGuard, time::timeout};

use super::entering::main_loader;
use crate::{
    Context, Engine, debug,
    fault::{self, Fault, Result},
    tab::state::Status,
    tools::aftermath,
    turn::Turn,
};

/// For each step.
const ANSWERS_WITHIN: Duration = Duration::from_secs(8);

/// No other call runs on the tab until this is dropped.
pub struct Custody {
    pub(super) turn: Turn,
    _place: OwnedMutexGuard<()>,
}

/// Why a step did not get through.
#[derive(Debug)]
pub enum Halt {
    Refused(Reason),
    /// The guard's refusal, or trouble with the page or the browser.
    Failed(Error),
}

/// The tab, once its page has been parsed.
pub struct Survey {
    pub target_id: String,
    /// The main document's loader ID.
    pub document: String,
    pub url: String,
    pub created_at: Millis,
    pub history_entries: usize,
    /// Raw CDP has set something up in the debugger's session, which would outlast a reload.
    pub rigged: bool,
}

#[derive(Deserialize)]
pub(super) struct History {
    pub entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
pub(super) struct HistoryEntry {
    pub url: String,
}

impl From<Reason> for Halt {
    fn from(reason: Reason) -> Self {
        Self::Refused(reason)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Engine {
    /// After the tab's earlier calls.
    pub async fn custody(&self, tab: TabId, context: Context) -> Custody {
        self.take_custody(tab, context, self.queue(tab).lock_owned().await)
    }

    /// None while a call runs on the tab.
    pub fn try_custody(&self, tab: TabId, context: Context) -> Option<Custody> {
        self.queue(tab).try_lock_owned().ok().map(|place| self.take_custody(tab, context, place))
    }

    fn take_custody(&self, tab: TabId, context: Context, place: OwnedMutexGuard<()>) -> Custody {
        Custody { turn: Turn::begin(self.tab(tab), context, ANSWERS_WITHIN, Arc::default()), _place: place }
    }

    /// The loader ID of an attached tab's main document.
    pub fn document(&self, tab: TabId) -> Option<String> {
        self.live_tab(tab).map(|tab| main_loader(&tab))
    }

    /// Of an attached tab.
    pub fn target_id(&self, tab: TabId) -> Option<String> {
        self.live_tab(tab).map(|tab| tab.state.lock().main.clone())
    }

    /// Whether `debug_start` holds on any tab.
    pub fn is_capturing(&self) -> bool {
        self.live().iter().any(|tab| debug::is_recording(tab))
    }
}

impl Custody {
    /// Asks the guard about the page, too.
    pub async fn survey(&self) -> Result<Survey, Halt> {
        let turn = &self.turn;
        self.persist(|| async {
            aftermath::navigation_ended(turn, None).await;
            aftermath::load(turn, LoadState::DomContentLoaded).await?;
            let main = turn.main().await?;
            let history = self.history();
            let created_at: f64 = main.call("createdAt", json!([])).await?;
            let history_entries = history.await?.entries.len();
            let (document, rigged) = (main_loader(&turn.tab), turn.tab.state.lock().rigged);
            let (url, created_at) = (main.location().url, created_at as Millis);
            let survey = Survey { target_id: main.id.clone(), document, url, created_at, history_entries, rigged };
            if main.is_current() { Ok(survey) } else { Err(Fault::Gone) }
        })
        .await
    }

    /// Takes the debugger off, and with it whatever raw CDP has set up.
    pub async fn unrig(&self) {
        self.turn.tab.release(fault::detached("a secret was about to be filled in")).await;
    }

    pub fn clear_records(&self) {
        debug::clear(&self.turn.tab);
    }

    pub(super) fn history(&self) -> impl Future<Output = Result<History>> + use<> {
        self.turn.tab.send(None, "Page.getNavigationHistory", json!({}))
    }

    /// For a step that sends no value. It starts over if the document or the debugger goes, as the debugger does when a
    /// password manager adds its menu to a focused field.
    pub(super) async fn persist<T, F: Future<Output = Result<T>>>(&self, step: impl Fn() -> F) -> Result<T, Halt> {
        let tab = &self.turn.tab;
        let attempts = async {
            loop {
                if matches!(tab.state.lock().status, Status::Lost) {
                    tab.begin_attaching();
                }
                match async {
                    tab.attached().await?;
                    self.once(step()).await
                }
                .await
                {
                    Ok(done) => return Ok(done),
                    Err(Fault::Failed(error)) => return Err(error.into()),
                    Err(fault) => crate::engine::recover(tab, fault).await,
                }
            }
        };
        timeout(ANSWERS_WITHIN, attempts).await.unwrap_or_else(|_| Err(silent().into()))
    }

    /// One attempt, which a dialog or the loss of the debugger ends.
    pub(super) async fn once<T>(&self, step: impl Future<Output = Result<T>>) -> Result<T> {
        let interruption = self.turn.tab.until(|state| match &state.status {
            Status::Live => state.dialog.as_ref().map(|_| Code::DialogOpen.error("a dialog is open").into()),
            Status::Ended(error) => Some(error.clone().into()),
            Status::Lost | Status::Attaching => Some(Fault::Lost),
        });
        tokio::select! {
            biased;
            fault = interruption => Err(fault),
            done = timeout(ANSWERS_WITHIN, step) => done.unwrap_or_else(|_| Err(silent().into())),
        }
    }
}

fn silent() -> Error {
    Code::Timeout.error("the page does not answer")
}
