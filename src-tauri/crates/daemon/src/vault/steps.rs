//! The steps that filling a field and entering a form share.

use std::sync::Arc;

use sctl_api::{
    Code, Error, Interface, Result, TabId,
    ops::vault::{Reason, Receipt},
    state::{Marker, MarkerKind},
};
use sctl_page::{Context, Custody, Halt, Survey};
use sctl_store::Note;
use sha2::{Digest, Sha256};
use url::Url;

use super::Vault;
use crate::{
    clock,
    hub::Hub,
    online::Online,
    pipeline::{CallGate, Job, Target},
};

/// A secret's way to one tab.
#[derive(Clone)]
pub(super) struct Errand {
    pub gate: Arc<CallGate>,
    pub browser: Arc<Online>,
    pub tab: TabId,
    pub owner: String,
}

/// Counts as an entry that is executing until it is dropped.
pub(super) struct Executing(Vault);

impl Executing {
    pub fn begin(vault: &Vault) -> Self {
        vault.state().executing += 1;
        Self(vault.clone())
    }
}

impl Drop for Executing {
    fn drop(&mut self) {
        self.0.state().executing -= 1;
        self.0.0.changes.announce();
    }
}

impl Errand {
    pub fn of(job: &Job<'_>) -> Result<Self> {
        let tab = job.tab.and_then(Target::id).ok_or_else(|| Error::internal("a secret needs a tab"))?;
        Ok(Self { gate: job.gate.clone(), browser: job.browser()?.clone(), tab, owner: job.owner.id.clone() })
    }

    pub fn hub(&self) -> &Arc<Hub> {
        &self.gate.hub
    }

    pub async fn custody(&self) -> Custody {
        self.browser.engine.custody(self.tab, context(&self.gate)).await
    }

    pub fn check_no_capture(&self) -> Result<(), Reason> {
        let capturing = self.hub().browsers.online().iter().any(|browser| browser.engine.is_capturing());
        if capturing || !self.hub().endpoints.connected().is_empty() {
            Err(Reason::CaptureOrActionActive)
        } else {
            Ok(())
        }
    }

    /// A caller's script could lie in wait for the value: in this document, or in a tab that holds a window of it.
    pub async fn check_unscripted(&self, custody: &Custody, survey: &Survey) -> Result<(), Reason> {
        let (vault, id) = (&self.hub().vault, self.browser.id.as_str());
        if survey.rigged {
            custody.unrig().await;
            return Err(Reason::DocumentScripted);
        }
        let origin = origin_of(&survey.url).unwrap_or_default();
        let scripted = vault.is_scripted((id, self.tab), Some(&survey.document), &origin).await;
        match scripted.map_err(|_| Reason::JournalUnavailable)? || vault.had_cdp_client_since(id, survey.created_at) {
            true => Err(Reason::DocumentScripted),
            false => Ok(()),
        }
    }

    pub async fn is_noted(&self, note: Note, value: &str) -> Result<bool, Reason> {
        let notes = self.hub().store.notes(note).await.map_err(|_| Reason::JournalUnavailable)?;
        Ok(notes.iter().any(|(browser, noted)| *browser == self.browser.id && noted == value))
    }

    pub async fn use_request(&self, id: &str) -> Result<(), Reason> {
        self.hub().store.use_request(Sha256::digest(id).into(), clock::now()).await
    }

    pub fn marker(&self, kind: MarkerKind, target_id: &str, origins: Vec<String>) -> Marker {
        Marker {
            kind,
            browser: self.browser.id.clone(),
            tab_id: self.tab,
            target_id: target_id.into(),
            owner: self.owner.clone(),
            origins,
            selectors: Vec::new(),
            since: clock::now(),
        }
    }
}

pub(super) fn context(gate: &Arc<CallGate>) -> Context {
    Context {
        gate: gate.clone(),
        viewer: String::new(),
        interface: Interface::Cli,
        in_front: false,
        manner: Default::default(),
    }
}

pub fn origin_of(url: &str) -> Option<String> {
    Url::parse(url).ok().map(|url| url.origin().ascii_serialization())
}

pub(super) fn has_passed(deadline: f64) -> bool {
    clock::now() as f64 >= deadline * 1000.0
}

/// For a halt before any input. The guard's refusal stays an error, since the pipeline may ask the person about it.
pub(super) fn refused(halt: Halt, otherwise: Reason) -> Result<Receipt> {
    match halt {
        Halt::Refused(reason) => Ok(Receipt::failed(reason)),
        Halt::Failed(error) if matches!(error.code, Code::Blocked | Code::Paused) => Err(error),
        Halt::Failed(_) => Ok(Receipt::failed(otherwise)),
    }
}
