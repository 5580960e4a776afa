//! The tabs that one call would disturb.

use sctl_api::{
    Code, Need, Request, Result, Scope, TabId,
    ops::{debug::DebugStop, endpoint::CdpEndpoint, logins::PageHandoff, page::PageDetach},
    state::Owner,
};
use sctl_browser::tabs;

use super::{ClaimDesk, Hold};
use crate::{logins::handoff::Handoffs, online::Online, pipeline::CallGate};

pub struct Reach<'a> {
    desk: &'a ClaimDesk,
    /// None for the call that waits on a hand-over.
    handoffs: Option<&'a Handoffs>,
    browser: &'a Online,
    owner: &'a Owner,
    steal: bool,
    /// The tab that it works in, and claims.
    used: Option<TabId>,
    /// Those that it closes, moves or groups. They must not be another's, but do not become its own.
    touched: Vec<TabId>,
}

impl<'a> Reach<'a> {
    /// Refuses a call that reaches another owner's tab. For a page call that is in order, it waits for nothing.
    pub async fn check(
        gate: &'a CallGate,
        owner: &'a Owner,
        request: &Request,
        used: Option<TabId>,
    ) -> Result<Option<Self>> {
        let Some(browser) = gate.browser.as_deref() else { return Ok(None) };
        let desk = &gate.hub.claims;
        let on_tab = matches!(request.spec.scope, Scope::Tab { .. });
        if !on_tab && !gate.needs.iter().any(|need| matches!(need, Need::Open(_))) {
            desk.0.groups.settled(&browser.id).await;
        }
        let touched = touched(browser, request, &gate.needs).await?;
        let handoffs = request.get::<PageHandoff>().is_none().then_some(&gate.hub.handoffs);
        if request.get::<CdpEndpoint>().is_some() {
            desk.require_alone(owner, browser).await?;
        }
        let reach = Self { desk, handoffs, browser, owner, steal: request.common.steal, used, touched };
        if reach.check_all().is_err_and(|error| error.code == Code::Claimed) {
            desk.forget_closed(browser).await?;
        }
        reach.check_all().map(|()| Some(reach))
    }

    /// For the moment at which the call starts to run.
    pub fn hold(&self) -> Result<Hold> {
        self.check_all()?;
        if let (Some(handoffs), Some(tab)) = (self.handoffs, self.used) {
            handoffs.move_on(&self.browser.id, tab);
        }
        let is_foreign = |tab: &TabId| self.desk.check(self.owner, &self.browser.id, &[*tab], false).is_err();
        let stolen = self.touched.iter().copied().filter(|tab| self.steal && is_foreign(tab));
        self.desk.hold(self.owner, &self.browser.id, &stolen.chain(self.used).collect::<Vec<_>>(), self.steal)
    }

    fn check_all(&self) -> Result<()> {
        let tabs = [self.used.as_slice(), &self.touched].concat();
        self.desk.check(self.owner, &self.browser.id, &tabs, self.steal)?;
        self.handoffs.iter().try_for_each(|handoffs| tabs.iter().try_for_each(|tab| handoffs.check(self.browser, *tab)))
    }
}

async fn touched(browser: &Online, request: &Request, needs: &[Need]) -> Result<Vec<TabId>> {
    if request.get::<PageDetach>().is_some_and(|it| it.all) || request.get::<DebugStop>().is_some_and(|it| it.all) {
        return Ok(browser.engine.attached().iter().map(|tab| tab.tab_id).collect());
    }
    let mut touched = Vec::new();
    for need in needs {
        match need {
            Need::Arrange(tabs) | Need::Close(tabs) | Need::Reload(tabs) => touched.extend(tabs),
            Need::CloseWindows(windows) => {
                touched.extend(tabs::in_windows(&browser.relay, windows).await?.iter().map(|tab| tab.tab_id));
            }
            Need::ArrangeGroup(group) => {
                let all = tabs::list(&browser.relay, None).await?;
                touched.extend(all.iter().filter(|tab| tab.group_id == i64::from(*group)).map(|tab| tab.tab_id));
            }
            _ => {}
        }
    }
    Ok(touched)
}
