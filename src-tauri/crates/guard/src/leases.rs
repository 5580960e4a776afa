//! What one approval of a stored login covers: that login, for that client, in that tab, for two minutes.

use sctl_api::{Millis, TabId, state::Login};

use crate::Asker;

const TERM: Millis = 2 * 60_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoginUse {
    pub login: Login,
    /// The one of its origins that the tab shows now.
    pub origin: String,
    pub tab: TabId,
}

#[derive(Debug, Default)]
pub struct Leases(Vec<Lease>);

#[derive(Debug)]
struct Lease {
    client: String,
    browser: String,
    tab: TabId,
    /// As it was shown. Once the person changes its sites, they are asked anew.
    login: Login,
    begins_at: Millis,
}

impl Leases {
    pub(crate) fn grant(&mut self, asker: &Asker, used: &LoginUse, now: Millis) {
        self.0.retain(|lease| lease.runs_at(now));
        let (client, browser) = (asker.client.clone(), asker.browser.clone());
        self.0.push(Lease { client, browser, tab: used.tab, login: used.login.clone(), begins_at: now });
    }

    /// When the lease for this use ends, if one runs.
    pub fn end(&self, asker: &Asker, used: &LoginUse, now: Millis) -> Option<Millis> {
        let covers = |lease: &&Lease| {
            (&lease.client, &lease.browser, lease.tab, &lease.login)
                == (&asker.client, &asker.browser, used.tab, &used.login)
        };
        self.0.iter().filter(covers).find(|lease| lease.runs_at(now)).map(|lease| lease.begins_at + TERM)
    }
}

impl Lease {
    fn runs_at(&self, now: Millis) -> bool {
        (self.begins_at..self.begins_at + TERM).contains(&now)
    }
}

#[cfg(test)]
mod tests {
    use sctl_api::state::{Answer, Policy};

    use super::*;
    use crate::{Guard, Verdict, Want};

    #[test]
    fn one_approval_covers_one_login_client_and_tab_for_two_minutes_under_any_policy() {
        let asker = Asker { client: "agent".into(), policy: Policy::Open, ..Asker::default() };
        let (id, label, origins) = ("1".into(), "Shop".into(), vec!["https://a.test".into(), "https://b.test".into()]);
        let login = Login { id, label, origins, has_username: true, has_password: true, has_totp: false };
        let used = LoginUse { login: login.clone(), origin: "https://a.test".into(), tab: 7 };
        let mut guard = Guard::default();
        let Verdict::Ask(question) = guard.judge(&asker, &[Want::Login(used.clone())], &[], 0) else { panic!() };
        let title = question.prompt(1, 0, "work").title;
        assert_eq!(title, "Let “agent” use the login “Shop” on https://a.test?");
        guard.learn(&question, Answer::Deny, 0, 0);
        assert_eq!(guard.leases.end(&asker, &used, 0), None);
        guard.learn(&question, Answer::Once, 1000, 0);

        let widened = Login { origins: vec!["https://a.test".into(), "https://c.test".into()], ..login };
        for (asker, used, now, runs) in [
            (asker.clone(), LoginUse { origin: "https://b.test".into(), ..used.clone() }, TERM + 999, true),
            (asker.clone(), used.clone(), TERM + 1000, false),
            (asker.clone(), used.clone(), 999, false),
            (asker.clone(), LoginUse { tab: 8, ..used.clone() }, 1000, false),
            (asker.clone(), LoginUse { login: widened, ..used.clone() }, 1000, false),
            (Asker { client: "other".into(), ..asker.clone() }, used.clone(), 1000, false),
            (Asker { browser: "other".into(), ..asker.clone() }, used.clone(), 1000, false),
        ] {
            assert_eq!(matches!(guard.judge(&asker, &[Want::Login(used)], &[], now), Verdict::Run(_)), runs);
        }
    }
}
