//! A call that the guard has let through, as its handler sees it.

use std::sync::Arc;

use sctl_api::{Interface, Request, Result, TabId, state::Owner};
use sctl_guard::Permit;
use sctl_wire::control::{CurrentTab, FromDaemon};

use super::{CallGate, Origin, Record, Target};
use crate::{claims::Hold, hub::Hub, online::Online};

pub struct Job<'a> {
    pub gate: &'a Arc<CallGate>,
    pub origin: &'a Origin<'a>,
    pub owner: &'a Owner,
    pub request: &'a Request,
    pub record: &'a Record<'a>,
    pub tab: Option<&'a Target>,
    /// Handlers take a job, and there is no job without this.
    pub(super) _permit: Permit,
}

impl Job<'_> {
    pub fn hub(&self) -> &Hub {
        &self.gate.hub
    }

    pub fn browser(&self) -> Result<&Arc<Online>> {
        self.gate.online()
    }

    pub fn client(&self) -> &str {
        &self.gate.asker.client
    }

    /// Makes a tab one of the client's own, which it may close freely, and claims it.
    pub fn own(&self, tab: TabId) -> Result<()> {
        self.browser()?.tabs.lock().opened_by.insert(tab, self.client().into());
        self.give(tab);
        crate::vault::note_created(self.hub(), self.browser()?, tab);
        self.hold(tab).map(drop)
    }

    /// Claims a tab that the call was not addressed to, as acted on until the result is dropped.
    pub fn hold(&self, tab: TabId) -> Result<Hold> {
        self.hub().claims.hold(self.owner, &self.browser()?.id, &[tab], false)
    }

    /// Shows a tab that the call opened in the client's tab group.
    pub fn gather(&self, tab: TabId) -> Result<()> {
        self.hub().claims.gather(self.browser()?, tab, &self.owner.label);
        Ok(())
    }

    /// Lets the person reopen the tabs that this call has closed.
    pub fn keep_closed_tabs(&self) {
        let urls = self.gate.take_closing_urls();
        if !urls.is_empty() {
            let undo = self.hub().undos.keep_tabs(&self.gate.asker.browser, urls);
            self.record.note(|row| row.undo = Some(undo));
        }
    }

    /// Makes a tab the default of an MCP connection's next calls.
    pub fn make_current(&self, tab: TabId, chosen: bool) {
        self.record.note(|row| row.tab_id = Some(tab));
        self.give(tab);
        let current = CurrentTab {
            browser: self.gate.asker.browser.clone(),
            tab,
            started_at: self.gate.browser.as_ref().map(|browser| browser.started_at),
            chosen,
            agent: self.request.common.agent_id.clone(),
        };
        if self.origin.visitor.interface == Interface::Mcp && !self.origin.current.contains(&current) {
            let _ = self.origin.outbox.send(FromDaemon::Current(current));
        }
    }

    fn give(&self, tab: TabId) {
        self.hub().restarts.give(&self.origin.viewer(self.client()), &self.gate.asker.browser, tab);
    }
}
