//! Hosts the claims: hands them the time and the facts, and stores them behind the calls' backs.

mod groups;
mod reach;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::Mutex;
use sctl_api::{
    Code, Millis, Result, TabId,
    ops::claims::Holder,
    state::{Claim, HeldTab, Owner},
    text,
};
use sctl_browser::tabs;
use sctl_guard::{Claims, Moment, Tenure};
use sctl_store::Store;
use sctl_wire::process;

pub use self::reach::Reach;
use crate::{clock, hub::Changes, online::Online};

/// How far the stored renewals may lag while agents work without a break.
const SAVE_LAG: Millis = 60_000;

#[derive(Clone)]
pub struct ClaimDesk(Arc<Shared>);

struct Shared {
    store: Store,
    changes: Changes,
    state: Mutex<State>,
    groups: groups::Groups,
}

struct State {
    /// An error while the stored ones cannot be read, which is never taken to mean that there are none.
    claims: Result<Claims>,
    unsaved_since: Option<Millis>,
}

/// A call in flight on some tabs, until it is dropped.
pub struct Hold {
    desk: ClaimDesk,
    browser: String,
    tabs: Vec<(TabId, Tenure)>,
}

impl ClaimDesk {
    pub async fn load(store: Store, changes: Changes) -> Self {
        let claims = store.claims().await.map(Claims::restore).map_err(|_| {
            Code::InvalidClaims.error(
                "the stored tab claims cannot be read, so sctl does not know which tabs are in use. Once no other \
                 agent is at work, run `sctl release --reset`",
            )
        });
        let state = Mutex::new(State { claims, unsaved_since: None });
        Self(Arc::new(Shared { store, changes, state, groups: Default::default() }))
    }

    /// Whether `owner` could take these tabs now. It claims nothing.
    pub fn check(&self, owner: &Owner, browser: &str, tabs: &[TabId], steal: bool) -> Result<()> {
        self.with(|claims, at| tabs.iter().try_for_each(|tab| claims.check(owner, browser, *tab, steal, at)))
    }

    /// Claims or renews all of these tabs, or none.
    pub fn hold(&self, owner: &Owner, browser: &str, tabs: &[TabId], steal: bool) -> Result<Hold> {
        let tabs = self.with(|claims, at| {
            tabs.iter().try_for_each(|tab| claims.check(owner, browser, *tab, steal, at))?;
            tabs.iter().map(|&tab| Ok((tab, claims.begin(owner, browser, tab, steal, at)?))).collect()
        })?;
        Ok(Hold { desk: self.clone(), browser: browser.into(), tabs })
    }

    /// The claims that have not ended, as the owner with the ID `asker` sees them.
    pub fn list(&self, asker: &str) -> Result<Vec<(Claim, Holder)>> {
        self.with(|claims, at| {
            claims.expire(at);
            Ok(claims.holders(asker, at.now).map(|(claim, holder)| (claim.clone(), holder)).collect())
        })
    }

    pub fn holders(&self, asker: &str, browser: &str) -> Result<HashMap<TabId, Holder>> {
        let all = self.list(asker)?.into_iter();
        Ok(all.filter(|(claim, _)| claim.browser == browser).map(|(claim, holder)| (claim.tab, holder)).collect())
    }

    /// For the app.
    pub fn held(&self, browser: &str) -> Vec<HeldTab> {
        let claims =
            self.list("").into_iter().flatten().map(|(claim, _)| claim).filter(|claim| claim.browser == browser);
        claims
            .map(|Claim { tab, owner, .. }| HeldTab {
                tab_id: tab,
                label: owner.label,
                owner: text::label(&owner.id, 64),
            })
            .collect()
    }

    /// For control of a whole browser: refused while another owner holds one of its tabs.
    pub async fn require_alone(&self, owner: &Owner, browser: &Online) -> Result<()> {
        self.forget_closed(browser).await?;
        self.with(|claims, at| claims.check_alone(owner, &browser.id, at))
    }

    pub fn release(&self, owner: &Owner, browser: Option<&str>, tab: Option<TabId>) -> Result<Vec<TabId>> {
        self.with(|claims, at| claims.release(owner, browser, tab, at))
    }

    pub fn forget(&self, browser: &str, is_over: impl Fn(TabId) -> bool) {
        let _unreadable = self.with(|claims, _| {
            claims.forget(|claim| claim.browser == browser && is_over(claim.tab));
            Ok(())
        });
    }

    pub fn forget_earlier_runs(&self, browser: &Online) {
        let _unreadable = self.with(|claims, _| {
            claims.forget(|claim| claim.browser == browser.id && claim.renewed_at < browser.started_at);
            Ok(())
        });
    }

    /// Asks the browser, because tabs also close while the daemon is not there to hear of it.
    pub async fn forget_closed(&self, browser: &Online) -> Result<()> {
        // A tab that is opened and claimed while the browser answers is not in its answer.
        let claimed = self.holders("", &browser.id)?;
        if !claimed.is_empty() {
            let open: HashSet<_> = tabs::list(&browser.relay, None).await?.iter().map(|tab| tab.tab_id).collect();
            self.forget(&browser.id, |tab| claimed.contains_key(&tab) && !open.contains(&tab));
        }
        Ok(())
    }

    /// Starts afresh if the stored claims cannot be read, and says whether it did.
    pub async fn reset(&self) -> bool {
        {
            let mut state = self.0.state.lock();
            if state.claims.is_ok() {
                return false;
            }
            *state = State { claims: Ok(Claims::default()), unsaved_since: Some(clock::now()) };
        }
        self.save().await;
        true
    }

    /// Puts a tab that a client opened into the group with its label, without holding up the call.
    pub fn gather(&self, browser: &Online, tab: TabId, label: &str) {
        self.0.groups.gather(browser, tab, label);
    }

    pub async fn save(&self) {
        if self.0.state.lock().unsaved_since.is_none() {
            return;
        }
        let shared = self.0.clone();
        let current = move || {
            let mut state = shared.state.lock();
            state.unsaved_since.take()?;
            state.claims.as_mut().ok().map(|claims| claims.lasting(clock::now()))
        };
        if let Err(cause) = self.0.store.save_claims(current).await {
            tracing::error!("tab claims will not outlast a restart: {cause}");
        }
    }

    fn with<T>(&self, change: impl FnOnce(&mut Claims, Moment<'_>) -> Result<T>) -> Result<T> {
        let now = clock::now();
        // One agent may hold hundreds of tabs.
        let known = std::cell::RefCell::new(HashMap::new());
        let is_running = |id| *known.borrow_mut().entry(id).or_insert_with(|| process::is_running(id));
        let mut state = self.0.state.lock();
        let claims = state.claims.as_mut().map_err(|error| error.clone())?;
        let revision = claims.revision();
        let result = change(claims, Moment { now, is_running: &is_running });
        if claims.revision() != revision {
            state.unsaved_since = Some(now);
            self.0.changes.announce();
            self.save_soon();
        }
        result
    }

    fn save_soon(&self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let desk = self.clone();
            runtime.spawn(async move { desk.save().await });
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let now = clock::now();
        let State { claims: Ok(claims), unsaved_since } = &mut *self.desk.0.state.lock() else { return };
        self.tabs.iter().for_each(|&(tab, tenure)| claims.end(&self.browser, tab, tenure, now));
        if now - *unsaved_since.get_or_insert(now) > SAVE_LAG {
            self.desk.save_soon();
        }
    }
}
