//! What the pipeline and the page engine ask about each call.

use std::sync::Arc;

use sctl_api::{
    Code, Location, Need, Operation, Reply, Request, Result, TabId,
    ops::{
        data::TabsManage,
        tabs::{TabInfo, TabsActivate},
        vault::{VaultEntry, VaultFill, VaultRecover},
    },
    state::{MarkerKind, Owner},
};
use sctl_browser::targets;
use sctl_guard::{FilledField, Redactor, taint};
use sctl_page::{Caution, Secrecy};

use super::{Vault, lift, refusal, steps};
use crate::{pipeline::CallGate, screen::Sealed};

/// The tab that a broker names by its target ID.
pub async fn target(gate: &CallGate, request: &Request) -> Result<Option<TabId>> {
    let of_entry = request.get::<VaultEntry>().map(|entry| &entry.target_id);
    let Some(wanted) = of_entry.or_else(|| request.get::<VaultFill>()?.target_id.as_ref()) else { return Ok(None) };
    let browser = gate.online()?;
    let named = |name: &String| *name == browser.id || *name == gate.hub.browsers.name_of(&browser.id);
    if !request.common.browser.iter().all(named) {
        return Err(Code::BrowserNotFound.error("give the browser's exact name or full ID"));
    }
    let found = targets::by_tab(&browser.relay).await?.into_iter().find(|(_, target)| target == wanted);
    found.map(|(tab, _)| Some(tab)).ok_or_else(|| Code::NotFound.error("no tab has that target ID"))
}

/// Refuses what a closed gate or a taint forbids. A taint that can be lifted is lifted first.
pub async fn admit(gate: &Arc<CallGate>, owner: &Owner, request: &Request, tab: Option<TabId>) -> Result<()> {
    let (vault, Some(browser)) = (&gate.hub.vault, &gate.browser) else { return Ok(()) };
    if let (Some(VaultEntry { .. }), Some(tab)) = (request.get(), tab)
        && !gate.hub.claims.holders(&owner.id, &browser.id)?.get(&tab).is_some_and(|holder| holder.mine)
    {
        return Err(Code::Claimed.error("a form is entered only in a tab that the caller already holds"));
    }
    if let Some(tab) = tab.filter(|_| taint::is_scripting(request)) {
        // A script could read a related tab while the person types in it.
        let kin = vault.state().ledger.kin((&browser.id, tab));
        kin.into_iter().try_for_each(|other| gate.hub.handoffs.check(browser, other))?;
    }
    if vault.state().ledger.marks().is_empty() {
        return Ok(());
    }
    vault.check_gate()?;
    if let Some(tab) = tab {
        lift::attempt(gate, browser, tab, !taint::is_safe(request)).await;
        return vault.state().ledger.check((&browser.id, tab), request);
    }
    let duplicates = matches!(request.get(), Some(TabsManage::Duplicate { .. }));
    let reloads = gate.needs.iter().flat_map(|need| if let Need::Reload(tabs) = need { &tabs[..] } else { &[] });
    for &tab in reloads.chain(request.get::<TabsActivate>().map(|activate| &activate.tab_id)) {
        if duplicates {
            lift::attempt(gate, browser, tab, true).await;
        }
        match vault.state().ledger.mark(MarkerKind::Taint, (&browser.id, tab)) {
            Some(mark) if duplicates || mark.held.is_none() => return Err(refusal(mark)),
            _ => {}
        }
    }
    Ok(())
}

pub fn gives_receipt(request: &Request) -> bool {
    [VaultFill::SPEC.name, VaultEntry::SPEC.name, VaultRecover::SPEC.name].contains(&request.spec.name)
}

/// The values that a call must not show.
struct Veil {
    /// With the usernames of the call's tab.
    all: Arc<Redactor>,
    /// For snapshots, where a username could be spelled like a role. The engine has taken those out.
    secrets: Option<Arc<Redactor>>,
}

impl Vault {
    /// Redacts the result of a call. A taint can begin or end while it runs, so the values of both times count.
    pub async fn veil(
        &self,
        browser: &str,
        tab: Option<TabId>,
        call: impl Future<Output = Result<Reply>>,
    ) -> Result<Reply> {
        let now = || {
            let ledger = &self.state().ledger;
            let all = tab.map_or_else(|| ledger.secrets(), |tab| ledger.redactor((browser, tab)))?;
            Some(Veil { all, secrets: ledger.secrets() })
        };
        let before = now();
        let mut result = call.await;
        let after = now().filter(|after| before.as_ref().is_none_or(|before| !Arc::ptr_eq(&before.all, &after.all)));
        for Veil { all, secrets } in before.into_iter().chain(after) {
            match &mut result {
                Ok(reply) => all.redact_reply(reply, secrets.as_deref())?,
                Err(error) => drop(all.redact_in_place(&mut error.message)),
            }
        }
        result
    }

    /// What this browser's lists leave out.
    pub fn sealed(&self, browser: &str) -> Sealed {
        let state = self.state();
        let lost = state.ledger.marks().iter().filter(|mark| mark.held.is_none() && mark.marker.browser == browser);
        Sealed {
            secrets: state.ledger.secrets(),
            origins: lost.flat_map(|mark| mark.marker.origins.clone()).collect(),
            closings: state.pasts.get(browser).map(|past| past.closings.clone()).unwrap_or_default(),
        }
    }

    /// Takes a tab's usernames out of its row in a list, or all of it if its values are lost.
    pub fn cover_tab(&self, browser: &str, tab: &mut TabInfo) {
        let ledger = &self.state().ledger;
        let Some(mark) = ledger.mark(MarkerKind::Taint, (browser, tab.tab_id)) else { return };
        tab.tainted = true;
        for text in [&mut tab.title, &mut tab.url] {
            match ledger.redactor((browser, tab.tab_id)).filter(|_| mark.held.is_some()) {
                Some(redactor) => drop(redactor.redact_in_place(text)),
                None => text.clear(),
            }
        }
    }
}

pub(super) struct OfBrowser {
    pub vault: Vault,
    pub browser: String,
}

impl Secrecy for OfBrowser {
    fn caution(&self, tab: TabId) -> Caution {
        let state = self.vault.state();
        let tainted = state.ledger.marks().iter().any(|mark| mark.is_of((&self.browser, tab)));
        let muted = tainted || state.pasts.get(&self.browser).is_some_and(|past| past.muted.contains(&tab));
        Caution { redactor: state.ledger.redactor((&self.browser, tab)), tainted, muted }
    }

    fn admit(&self, tab: TabId, request: &Request) -> Result<()> {
        self.vault.check_gate()?;
        self.vault.state().ledger.check((&self.browser, tab), request)
    }

    fn filled_fields(&self, tab: TabId) -> Vec<FilledField> {
        let state = self.vault.state();
        let held = state.ledger.mark(MarkerKind::Taint, (&self.browser, tab)).and_then(|mark| mark.held.as_ref());
        held.map(|held| held.fields.clone()).unwrap_or_default()
    }

    fn scripted(&self, tab: TabId, document: &str, page: &Location) {
        let origin = steps::origin_of(page.maker.as_ref().unwrap_or(&page.url)).unwrap_or_default();
        self.vault.script_runs(&self.browser, tab, document, &origin);
    }
}
