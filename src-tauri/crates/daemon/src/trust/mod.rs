//! Hosts the guard: hands it the time, stores what it must remember, and lets calls wait on its questions.

mod asking;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::Mutex;
use sctl_api::{
    Code, Millis, Result,
    state::{Grant, Policy, Privilege, Rule},
};
use sctl_guard::{Approvals, Asker, Basis, Guard, LoginUse, Question, Topic, Verdict, Want};
use sctl_store::{Store, StoreError};
use tokio::sync::watch;

use self::asking::Callers;
pub use self::asking::{Person, present};
use crate::{
    clock,
    hub::Changes,
    settings::{OPEN_POLICY, PAUSED, PERSON_IN_CHARGE, Settings},
};

const PATIENCE: Millis = 5 * 60_000;

pub struct Trust {
    store: Store,
    settings: Arc<Settings>,
    changes: Changes,
    state: Arc<Mutex<State>>,
    paused: watch::Sender<bool>,
}

struct State {
    guard: Guard,
    approvals: Approvals<Callers>,
    /// The daemon's.
    policy: Policy,
    /// What each pairing remembers.
    browser_policies: HashMap<String, Policy>,
    /// The browsers that the person declined to loosen in this run.
    kept_guarded: HashSet<String>,
    has_unsaved_uses: bool,
}

impl State {
    fn policy_of(&self, browser: &str) -> Policy {
        match self.browser_policies.get(browser) {
            Some(Policy::Open) => self.policy,
            Some(Policy::Guarded) | None => Policy::Guarded,
        }
    }

    fn judge(&mut self, asker: &Asker, wants: &[Want], passes: &[Topic]) -> Verdict {
        let policy = if asker.managed { self.policy } else { self.policy_of(&asker.browser) };
        let asker = Asker { policy, ..asker.clone() };
        let mut verdict = self.guard.judge(&asker, wants, passes, clock::now());
        match &mut verdict {
            Verdict::Run(permit) => self.has_unsaved_uses |= permit.basis() >= Basis::Grant,
            Verdict::Ask(question) => {
                let by_policy = matches!(question.topic, Topic::Site { .. } | Topic::Class { .. });
                if by_policy && self.policy == Policy::Open && !self.kept_guarded.contains(&asker.browser) {
                    question.topic = Topic::Loosen;
                }
            }
            Verdict::Refuse(_) => {}
        }
        verdict
    }

    /// Withdraws the questions that a change has settled. Their calls go back to the guard.
    fn reconsider(&mut self) {
        let asked: Vec<(u32, Question)> = self.approvals.waiting().iter().map(|w| (w.id, w.question.clone())).collect();
        for (id, Question { asker, topic, want }) in asked {
            if !matches!(self.judge(&asker, &[want], &[]), Verdict::Ask(again) if again.topic == topic) {
                self.approvals.withdraw(|waiting| waiting.id == id);
            }
        }
    }
}

impl Trust {
    pub async fn load(
        store: Store,
        settings: Arc<Settings>,
        changes: Changes,
        policy: Option<Policy>,
    ) -> Result<Self, StoreError> {
        let paused = settings.is_on(PAUSED);
        // Tests shorten the wait. A shorter wait only refuses sooner.
        let patience = std::env::var("SCTL_PROMPT_TIMEOUT_MS").ok().and_then(|ms| ms.parse().ok());
        let state = State {
            guard: Guard { paused, rules: store.rules().await?, grants: store.grants().await?, ..Guard::default() },
            approvals: Approvals::new(patience.unwrap_or(PATIENCE).clamp(0, PATIENCE)),
            policy: policy.unwrap_or(if settings.is_on(OPEN_POLICY) { Policy::Open } else { Policy::Guarded }),
            browser_policies: store.browser_policies().await?,
            kept_guarded: HashSet::new(),
            has_unsaved_uses: false,
        };
        Ok(Self { store, settings, changes, state: Arc::new(Mutex::new(state)), paused: watch::Sender::new(paused) })
    }

    /// The policy is filled in here, so that a change holds for calls that are already running.
    pub fn judge(&self, asker: &Asker, wants: &[Want], passes: &[Topic]) -> Verdict {
        self.state.lock().judge(asker, wants, passes)
    }

    /// Takes over what the person has decided in another process.
    pub async fn follow(&self, theirs: &Store) -> Result<(), StoreError> {
        let (rules, grants) = (theirs.rules().await?, theirs.grants().await?);
        self.change(|state| (state.guard.rules, state.guard.grants) = (rules, grants));
        let paused = Settings::load(theirs).await?.is_on(PAUSED);
        self.change(|state| state.guard.paused = paused);
        self.paused.send_replace(paused);
        Ok(())
    }

    pub fn lease_end(&self, asker: &Asker, used: &LoginUse) -> Result<Millis> {
        let lapsed = || Code::OperationExpired.error("the person's approval of the login has run out; try again");
        self.state.lock().guard.leases.end(asker, used, clock::now()).ok_or_else(lapsed)
    }

    /// A guard that knows only the rules that hold for this client now.
    pub fn rules_of(&self, client: &str) -> Guard {
        self.state.lock().guard.rules_of(client)
    }

    pub fn policy(&self) -> Policy {
        self.state.lock().policy
    }

    pub fn policy_of(&self, browser: &str) -> Policy {
        self.state.lock().policy_of(browser)
    }

    pub fn permissions(&self) -> (Vec<Rule>, Vec<Grant>) {
        let (guard, now) = (&self.state.lock().guard, clock::now());
        let live = guard.grants.iter().filter(|grant| grant.expires_at.is_none_or(|end| end > now));
        (guard.rules.clone(), live.cloned().collect())
    }

    pub fn is_paused(&self) -> bool {
        *self.paused.borrow()
    }

    pub async fn until_paused(&self) {
        let _ = self.paused.subscribe().wait_for(|paused| *paused).await;
    }

    /// Whether anybody has relied on being asked. From then on, only the person loosens anything.
    pub fn is_person_in_charge(&self) -> bool {
        self.settings.is_on(PERSON_IN_CHARGE)
    }

    /// A new pairing remembers the present policy, unless the browser was paired before.
    pub async fn adopt(&self, browser: &str) -> Result<()> {
        let policy = {
            let state = self.state.lock();
            if state.browser_policies.contains_key(browser) { state.policy_of(browser) } else { state.policy }
        };
        if policy == Policy::Guarded {
            self.settings.set(PERSON_IN_CHARGE, true).await?;
        }
        self.set_browser_policy(browser, policy).await
    }

    /// The person's choice in the app, for the daemon and every browser.
    pub async fn set_policy(&self, policy: Policy) -> Result<()> {
        self.settings.set(OPEN_POLICY, policy == Policy::Open).await?;
        let browsers: Vec<_> = self.state.lock().browser_policies.keys().cloned().collect();
        for browser in browsers {
            self.set_browser_policy(&browser, policy).await?;
        }
        self.change(|state| state.policy = policy);
        Ok(())
    }

    async fn set_browser_policy(&self, browser: &str, policy: Policy) -> Result<()> {
        self.store.set_browser_policy(browser.into(), policy).await?;
        self.change(|state| state.browser_policies.insert(browser.into(), policy));
        Ok(())
    }

    pub(crate) async fn set_paused(&self, paused: bool) -> Result<()> {
        self.change(|state| state.guard.paused = paused);
        self.paused.send_replace(paused);
        self.changes.announce();
        Ok(self.settings.set(PAUSED, paused).await?)
    }

    /// Gives the rule as it is kept, with its site in the standard spelling.
    pub async fn add_rule(&self, rule: Rule) -> Result<Rule> {
        let client = rule.client.as_deref().filter(|client| !client.trim().is_empty()).map(crate::control::label);
        let rule = Rule { site: sctl_guard::rule_pattern(&rule.site)?, kind: rule.kind, client };
        self.change(|State { guard, .. }| {
            guard.rules.retain(|known| *known != rule);
            guard.rules.push(rule.clone());
        });
        self.store.add_rule(rule.clone()).await?;
        Ok(rule)
    }

    pub async fn remove_rule(&self, rule: &Rule) -> Result<()> {
        self.store.remove_rule(rule.clone()).await?;
        self.change(|state| state.guard.rules.retain(|known| known != rule));
        Ok(())
    }

    pub async fn revoke(&self, client: &str, privilege: &Privilege) -> Result<()> {
        self.change(|state| state.guard.revoke(client, privilege));
        Ok(self.save_grants().await?)
    }

    pub async fn save_last_uses(&self) {
        let unsaved = std::mem::take(&mut self.state.lock().has_unsaved_uses);
        if unsaved && let Err(cause) = self.save_grants().await {
            tracing::error!("{cause}");
        }
    }

    async fn save_grants(&self) -> Result<(), StoreError> {
        let state = self.state.clone();
        self.store.save_grants(move || state.lock().guard.grants.clone()).await
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        state.reconsider();
        self.changes.announce();
        result
    }
}
