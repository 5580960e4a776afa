//! A call's row in the audit log.

use std::time::Instant;

use parking_lot::Mutex;
use sctl_api::{
    Code, Error, Operation, Result,
    ops::{lifecycle::Status, trace::EventsDigest},
    state::{AuditQuery, AuditRow},
    text,
};
use sctl_guard::{Basis, Place, Want};

use crate::{clock, hub::Hub};

/// Written when the call ends, or when it is dropped because its caller has gone.
pub struct Record<'a> {
    hub: &'a Hub,
    began: Instant,
    row: Mutex<Option<AuditRow>>,
}

impl<'a> Record<'a> {
    pub fn begin(hub: &'a Hub, client: &str, operation: &str) -> Self {
        let row = AuditRow {
            client: client.into(),
            operation: text::label(operation, 64),
            summary: "A call with a wrong name or arguments".into(),
            ..AuditRow::default()
        };
        Self { hub, began: Instant::now(), row: Mutex::new(Some(row)) }
    }

    pub fn note(&self, change: impl FnOnce(&mut AuditRow)) {
        self.row.lock().as_mut().map(change);
    }

    pub fn summarize(&self, summary: String) {
        self.note(|row| row.summary = text::label(&self.hub.vault.redact(&summary), 200));
    }

    pub fn measure(&self, bytes: usize) {
        self.note(|row| row.result_bytes = bytes.try_into().unwrap_or(u32::MAX));
    }

    /// Takes the site from the last page that the call wants, which for a navigation is its destination.
    pub fn locate(&self, wants: &[Want]) {
        for want in wants {
            match want {
                Want::Page(place, _) | Want::Credentials(Some(place)) => self.at(place),
                Want::Close(tabs) if tabs.len() == 1 => self.at(&tabs[0].place),
                _ => {}
            }
        }
    }

    /// For a page whose site only the debugger could tell.
    pub fn at_if_nowhere(&self, place: &Place) {
        if self.row.lock().as_ref().is_some_and(|row| row.site.is_none()) {
            self.at(place);
        }
    }

    fn at(&self, place: &Place) {
        self.note(|row| {
            row.site = (!place.is_siteless()).then(|| text::label(&self.hub.vault.redact(place.site()), 253))
        });
    }

    /// A call that the person approved, or that destroys data, does not run until its row is on the disk.
    pub async fn permit(&self, basis: Basis, wants: &[Want]) -> Result<()> {
        let decision = match basis {
            Basis::Free => None,
            Basis::OpenPolicy => Some("allowed by the open policy"),
            Basis::Grant => Some("allowed by a grant"),
            Basis::Person => Some("allowed by you"),
        };
        self.note(|row| row.decision = decision.map(Into::into));
        if basis == Basis::Person || wants.iter().any(|want| matches!(want, Want::Destructive { .. })) {
            self.persist().await?;
        }
        Ok(())
    }

    /// Puts the row on the disk as `started`.
    pub async fn persist(&self) -> Result<()> {
        self.note(|row| row.at = if row.id == 0 { clock::now() } else { row.at });
        let Some(row) = self.row.lock().clone() else { return Ok(()) };
        let id = self.hub.store.record_durably(AuditRow { outcome: "started".into(), ..row }).await?;
        self.note(|row| row.id = id);
        Ok(())
    }

    pub async fn end(&self, error: Option<&Error>) {
        let refusal = match error.map(|error| error.code) {
            Some(Code::UserRejected) => Some("denied by you"),
            Some(Code::Blocked) => Some("blocked by the guard"),
            Some(Code::Paused) => Some("paused by you"),
            _ => None,
        };
        let Some(mut row) = self.finish(error.map_or_else(|| "ok".into(), |error| error.code.to_string())) else {
            return;
        };
        row.decision = refusal.map(Into::into).or(row.decision);
        // Looking at the log, for new events or at whether sctl runs would otherwise fill the log.
        if error.is_some()
            || ![AuditQuery::SPEC.name, Status::SPEC.name, EventsDigest::SPEC.name].contains(&row.operation.as_str())
        {
            self.hub.store.record(row).await;
        }
    }

    fn finish(&self, outcome: String) -> Option<AuditRow> {
        let row = self.row.lock().take()?;
        let outcome = if row.outcome.is_empty() { outcome } else { row.outcome.clone() };
        // A row that is on the disk already keeps its time, and so its place.
        let at = if row.id == 0 { clock::now() } else { row.at };
        Some(AuditRow { at, outcome, duration_ms: self.began.elapsed().as_micros() as f64 / 1000.0, ..row })
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        if let (Some(row), Ok(runtime)) = (self.finish("cancelled".into()), tokio::runtime::Handle::try_current()) {
            let store = self.hub.store.clone();
            runtime.spawn(async move { store.record(row).await });
        }
    }
}
