//! Which tab a call means.

use sctl_api::{
    Code, Interface, Need, Request, Result, Scope, TabId,
    ops::{debug, page::PageDetach},
};
use sctl_browser::tabs;

use super::{CallGate, Origin};

pub enum Target {
    /// `chosen`: the client opened or named it, rather than falling back to the person's active tab.
    Existing { id: TabId, chosen: bool },
    /// A background tab, to be opened once the guard agrees.
    New,
    /// Likewise, and closed afterwards.
    Temporary,
}

impl Target {
    pub fn id(&self) -> Option<TabId> {
        match self {
            Self::Existing { id, .. } => Some(*id),
            Self::New | Self::Temporary => None,
        }
    }
}

pub async fn resolve(gate: &CallGate, origin: &Origin<'_>, request: &Request) -> Result<Option<Target>> {
    let (Scope::Tab { .. }, Some(browser)) = (request.spec.scope, &gate.browser) else { return Ok(None) };
    if request.get::<PageDetach>().is_some_and(|detach| detach.all) || debug::covers_browser(request) {
        return Ok(None);
    }
    let loads = gate.needs.iter().any(|need| matches!(need, Need::Open(_)));
    if loads && !gate.needs.contains(&Need::Leave) {
        return Ok(Some(Target::Temporary));
    }
    if let Some(id) = crate::vault::target(gate, request).await?.or(request.common.tab_id) {
        return Ok(Some(Target::Existing { id, chosen: true }));
    }

    let is_mcp = origin.visitor.interface == Interface::Mcp;
    // A page that the person was looking at is not replaced just because an agent has read it.
    let mut own = origin.current.iter().filter(|current| current.agent == request.common.agent_id);
    let current = own.find(|current| current.browser == browser.id && (current.chosen || !loads));
    let Some(current) = current else {
        return Ok(Some(match loads && is_mcp && browser.managed.is_none() {
            true => Target::New,
            false => Target::Existing { id: tabs::active(&browser.relay).await?.tab_id, chosen: false },
        }));
    };
    let is_open = current.started_at.is_none_or(|at| at == browser.started_at)
        && (browser.engine.location(current.tab).is_some()
            || match tabs::get(&browser.relay, current.tab).await {
                Err(error) if error.code != Code::NotFound => return Err(error),
                found => found.is_ok(),
            });
    match is_open {
        true => Ok(Some(Target::Existing { id: current.tab, chosen: current.chosen })),
        false if loads => Ok(Some(Target::New)),
        false => Err(Code::NotFound.error(format!(
            "tab {}, which this client last used, is closed. Give a tabId, or open a page",
            current.tab
        ))),
    }
}
