//! Who holds which tab. A claim keeps agents that cooperate off each other's tabs, and is no sandbox.

use std::collections::BTreeMap;

use sctl_api::{
    Code, Error, Millis, Result, TabId,
    ops::claims::Holder,
    state::{Claim, Owner},
    text,
};

/// After a claim's last renewal.
pub const LIFETIME: Millis = 15 * 60_000;

/// The facts that decide whether a claim has ended.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub now: Millis,
    /// Asked only about a claim that is listed, or that stands in another owner's way.
    pub is_running: &'a dyn Fn(u32) -> bool,
}

#[derive(Default)]
pub struct Claims {
    held: BTreeMap<(String, TabId), Held>,
    last_tenure: u64,
    revision: u64,
}

/// One owner's unbroken hold on one tab.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tenure(u64);

struct Held {
    claim: Claim,
    tenure: Tenure,
    /// Calls in flight. They keep the claim from ending, and from being stolen.
    acting: u32,
}

impl Held {
    fn is_live(&self, at: Moment<'_>) -> bool {
        // A clock that was set back must not prolong a claim without end.
        let fresh = (at.now - self.claim.renewed_at).abs() < LIFETIME;
        self.acting > 0 || (fresh && self.claim.owner.process.is_none_or(at.is_running))
    }

    fn holder(&self, asker: &str, now: Millis) -> Holder {
        let Owner { id, label, .. } = self.claim.owner.clone();
        let idle = if self.acting > 0 { 0 } else { (now - self.claim.renewed_at) / 60_000 };
        Holder { mine: id == asker, label, owner: id, idle_minutes: idle.try_into().unwrap_or(0) }
    }

    fn conflict(&self, now: Millis, remedy: &str) -> Error {
        let Holder { label, owner, idle_minutes, .. } = self.holder("", now);
        let state = if self.acting > 0 { "acting now".into() } else { format!("idle for {idle_minutes} min") };
        let (tab, owner) = (self.claim.tab, text::printable(&owner));
        Code::Claimed.error(format!("tab {tab} is held by “{label}” (owner {owner}, {state}). {remedy}"))
    }
}

impl Claims {
    pub fn restore(claims: Vec<Claim>) -> Self {
        let mut restored = Self::default();
        for claim in claims {
            restored.put(claim);
        }
        restored
    }

    /// Rises whenever a tab changes hands, and not with renewals.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether `owner` could take the tab now.
    pub fn check(&self, owner: &Owner, browser: &str, tab: TabId, steal: bool, at: Moment<'_>) -> Result<()> {
        let foreign = self.held.get(&(browser.into(), tab)).filter(|held| held.claim.owner.id != owner.id);
        match foreign.filter(|held| held.is_live(at)) {
            Some(held) if held.acting > 0 => Err(held.conflict(at.now, "Open a tab of your own")),
            Some(held) if !steal => {
                Err(held
                    .conflict(at.now, "Open a tab of your own, or pass steal if the person wants you to take this one"))
            }
            Some(_) | None => Ok(()),
        }
    }

    /// Whether `owner` could take every tab of the browser.
    pub fn check_alone(&self, owner: &Owner, browser: &str, at: Moment<'_>) -> Result<()> {
        let mut foreign =
            self.held.values().filter(|held| held.claim.browser == browser && held.claim.owner.id != owner.id);
        let remedy = "A CDP client would control the whole browser, so wait until that tab is released";
        foreign.find(|held| held.is_live(at)).map_or(Ok(()), |held| Err(held.conflict(at.now, remedy)))
    }

    /// Takes or renews a claim for a call, which is in flight until [`Self::end`].
    pub fn begin(&mut self, owner: &Owner, browser: &str, tab: TabId, steal: bool, at: Moment<'_>) -> Result<Tenure> {
        self.check(owner, browser, tab, steal, at)?;
        let key = (browser.to_owned(), tab);
        let held = match self.held.get_mut(&key).filter(|held| held.claim.owner.id == owner.id) {
            Some(held) => held,
            None => self.put(Claim { browser: key.0, tab, owner: owner.clone(), renewed_at: at.now }),
        };
        held.claim.owner.label.clone_from(&owner.label);
        // A shell command knows of no process, but the same agent's MCP server does.
        held.claim.owner.process = owner.process.or(held.claim.owner.process);
        held.claim.renewed_at = at.now;
        held.acting += 1;
        Ok(held.tenure)
    }

    pub fn end(&mut self, browser: &str, tab: TabId, tenure: Tenure, now: Millis) {
        if let Some(held) = self.held.get_mut(&(browser.into(), tab)).filter(|held| held.tenure == tenure) {
            held.acting -= 1;
            held.claim.renewed_at = now;
        }
    }

    /// Ends the chosen claims of `owner`, or none of them. One that is named must not be another's.
    pub fn release(
        &mut self,
        owner: &Owner,
        browser: Option<&str>,
        tab: Option<TabId>,
        at: Moment<'_>,
    ) -> Result<Vec<TabId>> {
        self.expire(at);
        let is_chosen = |claim: &Claim| {
            browser.is_none_or(|browser| browser == claim.browser) && tab.is_none_or(|tab| tab == claim.tab)
        };
        let chosen = self.held.values().filter(|held| is_chosen(&held.claim));
        let (own, foreign): (Vec<_>, Vec<_>) = chosen.partition(|held| held.claim.owner.id == owner.id);
        if let (Some(_), [], [held, ..]) = (tab, &own[..], &foreign[..]) {
            return Err(held.conflict(at.now, "Only its owner can release it"));
        }
        if let Some(held) = own.iter().find(|held| held.acting > 0) {
            return Err(held.conflict(at.now, "Release it when that call has ended"));
        }
        let tabs = own.iter().map(|held| held.claim.tab).collect();
        self.forget(|claim| is_chosen(claim) && claim.owner.id == owner.id);
        Ok(tabs)
    }

    /// For tabs that have closed, or that the person has taken back.
    pub fn forget(&mut self, is_over: impl Fn(&Claim) -> bool) {
        self.remove(|held| is_over(&held.claim));
    }

    pub fn expire(&mut self, at: Moment<'_>) {
        self.remove(|held| !held.is_live(at));
    }

    /// Every claim as `asker` sees it, ended ones too unless [`Self::expire`] came first.
    pub fn holders(&self, asker: &str, now: Millis) -> impl Iterator<Item = (&Claim, Holder)> {
        self.held.values().map(move |held| (&held.claim, held.holder(asker, now)))
    }

    /// What to store: those that time has not ended.
    pub fn lasting(&mut self, now: Millis) -> Vec<Claim> {
        self.expire(Moment { now, is_running: &|_| true });
        self.held.values().map(|held| held.claim.clone()).collect()
    }

    fn put(&mut self, claim: Claim) -> &mut Held {
        self.revision += 1;
        self.last_tenure += 1;
        let key = (claim.browser.clone(), claim.tab);
        self.held.entry(key).insert_entry(Held { claim, tenure: Tenure(self.last_tenure), acting: 0 }).into_mut()
    }

    fn remove(&mut self, is_over: impl Fn(&Held) -> bool) {
        let before = self.held.len();
        self.held.retain(|_, held| !is_over(held));
        self.revision += u64::from(self.held.len() != before);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn owner(number: u32) -> Owner {
        Owner { id: format!("agent-{number}"), label: "Claude".into(), process: Some(number) }
    }

    fn at(now: Millis) -> Moment<'static> {
        Moment { now, is_running: &|_| true }
    }

    fn held_by_one() -> Claims {
        Claims::restore(vec![Claim { browser: "b".into(), tab: 7, owner: owner(1), renewed_at: 0 }])
    }

    #[test]
    fn a_claim_ends_with_its_time_or_its_process() {
        let claims = held_by_one();
        let refusal = claims.check(&owner(2), "b", 7, false, at(LIFETIME - 1)).unwrap_err();
        assert!(refusal.message.starts_with("tab 7 is held by “Claude” (owner agent-1, idle for 14 min)"));
        for ended in [at(LIFETIME), at(-LIFETIME), Moment { now: 1, is_running: &|process| process != 1 }] {
            assert_eq!(claims.check(&owner(2), "b", 7, false, ended), Ok(()));
        }
        assert_eq!(claims.check(&owner(2), "another browser", 7, false, at(1)), Ok(()));
    }

    #[test]
    fn a_renewal_is_no_change_and_looks_up_no_process() {
        let mut claims = held_by_one();
        let revision = claims.revision();
        let tenure = claims.begin(&owner(1), "b", 7, false, Moment { now: 5, is_running: &|_| unreachable!() });
        claims.end("b", 7, tenure.unwrap(), LIFETIME);
        assert_eq!(claims.revision(), revision);
        assert!(claims.check(&owner(2), "b", 7, false, at(2 * LIFETIME - 1)).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn two_owners_never_act_on_one_tab(
            steps in prop::collection::vec((0..5u8, 0..3u32, 0..2u32, any::<bool>(), 0..LIFETIME), 0..60),
        ) {
            let (mut claims, mut now, mut flying) = (Claims::default(), 0, Vec::new());
            for (step, who, tab, steal, pause) in steps {
                now += pause;
                let at = Moment { now, is_running: &|process| process != 0 };
                match step {
                    0 | 1 => flying.extend(claims.begin(&owner(who), "b", tab, steal, at).map(|t| (who, tab, t))),
                    2 => flying.pop().into_iter().for_each(|(_, tab, tenure)| claims.end("b", tab, tenure, now)),
                    3 => drop(claims.release(&owner(who), None, steal.then_some(tab), at)),
                    _ => claims.expire(at),
                }
                let acting = || claims.held.values().filter(|held| held.acting > 0).map(|held| &held.claim);
                for (who, tab, _) in &flying {
                    prop_assert!(acting().any(|claim| claim.tab == *tab && claim.owner == owner(*who)));
                }
                prop_assert!(acting().all(|claim| flying.iter().any(|(_, tab, _)| *tab == claim.tab)));
            }
        }
    }
}
