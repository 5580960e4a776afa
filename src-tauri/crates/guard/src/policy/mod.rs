//! Decides whether a call runs, is refused, or must wait for the person.

mod rules;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use sctl_api::{
    Code, DataKind, Error, Millis,
    state::{Answer, Grant, Policy, Privilege, Rule, RuleKind},
};

use crate::{Leases, LoginUse, Place, Question, Topic};

/// Who calls, for what, and under which policy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Asker {
    pub client: String,
    /// The browser's ID.
    pub browser: String,
    pub policy: Policy,
    /// The browser is a managed one, which holds nobody's sign-ins or data.
    pub managed: bool,
    /// Files under this folder need no question.
    pub free_folder: Option<PathBuf>,
    pub intent: String,
    /// How the elements that `intent` names by ref appeared in a snapshot.
    pub seen_as: Vec<String>,
}

/// A `Need`, with the facts that the browser and the disk have added.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Want {
    Local,
    Free,
    Page(Place, Level),
    /// Something that only rules can stop, such as a frame under its page's grant.
    Ruled(Place, Level),
    /// Refused by any rule on the place.
    Unruled(Place),
    /// Deletes data throughout the place's registrable domain, or everywhere.
    Sweep(Option<Place>),
    Close(Vec<ClosingTab>),
    Personal(DataKind),
    Credentials(Option<Place>),
    /// Paths with their links resolved, and the page that gets them.
    Files(Vec<PathBuf>, Place),
    Destructive {
        action: &'static str,
        confirmed: bool,
        lines: Vec<String>,
    },
    Always(Preview),
    Login(LoginUse),
    /// Something that only the person can do.
    Person(Box<Topic>),
}

/// Exactly what a call will do, as only the browser can tell.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Preview {
    /// Whether it can be undone, and the like. No text from a page.
    pub note: String,
    pub lines: Vec<String>,
    /// The ID and name of an extension that the approval window itself uninstalls.
    pub uninstall: Option<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// Only rules apply.
    Leave,
    Read,
    Act,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClosingTab {
    pub place: Place,
    pub title: String,
    /// The client opened it.
    pub own: bool,
}

#[derive(Debug)]
pub enum Verdict {
    Run(Permit),
    Ask(Box<Question>),
    Refuse(Error),
}

/// Proof that the guard let a call through. Nothing else can make one.
#[derive(Debug)]
pub struct Permit(Basis);

impl Permit {
    pub fn basis(&self) -> Basis {
        self.0
    }
}

/// Why a call may run, from the weakest reason to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Free,
    OpenPolicy,
    Grant,
    Person,
}

#[derive(Debug, Default)]
pub struct Guard {
    pub paused: bool,
    pub rules: Vec<Rule>,
    pub grants: Vec<Grant>,
    pub leases: Leases,
}

impl Guard {
    /// `passes` are the topics that the person has allowed once, for this call.
    pub fn judge(&mut self, asker: &Asker, wants: &[Want], passes: &[Topic], now: Millis) -> Verdict {
        // Nobody is asked about a call that something else refuses anyway.
        if let Some(refusal) = wants.iter().find_map(|want| self.refusal(asker, want)) {
            return Verdict::Refuse(refusal);
        }
        self.grants.retain(|grant| grant.expires_at.is_none_or(|end| end > now));
        let mut basis = Basis::Free;
        for want in wants {
            for topic in [self.class_topic(asker, want), self.rule_topic(asker, want)].into_iter().flatten() {
                match self.settle(asker, want, &topic, passes, now) {
                    Some(reason) => basis = basis.max(reason),
                    None => {
                        return Verdict::Ask(Box::new(Question { asker: asker.clone(), topic, want: want.clone() }));
                    }
                }
            }
        }
        Verdict::Run(Permit(basis))
    }

    /// Keeps the grants that an answer gives. "For today" lasts until `tonight`.
    pub fn learn(&mut self, question: &Question, answer: Answer, now: Millis, tonight: Millis) {
        let (privileges, expires_at) = match (&question.topic, answer) {
            (Topic::Site { site, .. }, Answer::Site { read_only, every_site, always }) => {
                let site = (!every_site).then(|| site.clone());
                let privilege = if read_only { Privilege::Read { site } } else { Privilege::Act { site } };
                (vec![privilege], (!always).then_some(tonight))
            }
            (Topic::Class { privileges, .. }, Answer::Always) => (privileges.clone(), None),
            (Topic::Login(used), Answer::Once) => return self.leases.grant(&question.asker, used, now),
            _ => return,
        };
        let client = &question.asker.client;
        for privilege in privileges {
            self.revoke(client, &privilege);
            self.grants.push(Grant {
                client: client.clone(),
                privilege,
                created_at: now,
                last_used_at: now,
                expires_at,
            });
        }
    }

    pub fn revoke(&mut self, client: &str, privilege: &Privilege) {
        self.grants.retain(|grant| grant.client != client || grant.privilege != *privilege);
    }

    fn refusal(&self, asker: &Asker, want: &Want) -> Option<Error> {
        if self.paused && *want != Want::Local {
            return Some(paused());
        }
        if matches!(want, Want::Destructive { confirmed: false, .. }) {
            return Some(Code::ConfirmationRequired.error("this destroys data; repeat it with confirm: true (--yes)"));
        }
        let rule = match want {
            Want::Unruled(place) => self.rule(&asker.client, place),
            Want::Sweep(None) => self.rules_for(&asker.client).next(),
            Want::Sweep(Some(place)) => self.rule_in_domain(&asker.client, place.registrable_domain()),
            _ => reach(want).into_iter().find_map(|(place, level)| {
                let mildest_to_refuse = if level == Level::Act { RuleKind::ReadOnly } else { RuleKind::Blocked };
                self.rule(&asker.client, place).filter(|rule| rule.kind >= mildest_to_refuse)
            }),
        }?;
        Some(
            Code::Blocked
                .error(format!("the person's rule “{rule}” forbids this. Only they can change it, in the sctl app")),
        )
    }

    /// What the want's risk class asks.
    fn class_topic(&self, asker: &Asker, want: &Want) -> Option<Topic> {
        let class =
            |privilege: Privilege, lines: Vec<String>| Some(Topic::Class { privileges: vec![privilege], lines });
        match want {
            Want::Local | Want::Free | Want::Ruled(..) | Want::Unruled(_) | Want::Sweep(_) => None,
            Want::Page(_, Level::Leave) | Want::Page(Place::Blank, Level::Read) => None,
            Want::Page(Place::File(path), _) => Some(Topic::files(std::slice::from_ref(path), None)),
            Want::Page(place, level) => {
                let site = place.site().to_owned();
                let read = Privilege::Read { site: Some(site.clone()) };
                let upgrade = *level == Level::Act && self.grants.iter().any(|grant| covers(grant, asker, &read));
                Some(Topic::Site { site, upgrade })
            }
            Want::Close(tabs) => {
                let theirs = tabs.iter().filter(|tab| !tab.own);
                let lines: Vec<_> = theirs.map(|tab| format!("{}: {}", tab.place.site(), tab.title)).collect();
                if lines.is_empty() { None } else { class(Privilege::Personal { data: DataKind::Tabs }, lines) }
            }
            Want::Personal(data) => class(Privilege::Personal { data: *data }, Vec::new()),
            Want::Credentials(place) => {
                class(Privilege::Credentials { site: place.as_ref().map(|place| place.site().into()) }, Vec::new())
            }
            Want::Files(paths, place) => Some(Topic::files(paths, Some(place.site()))),
            Want::Destructive { action, lines, .. } => {
                class(Privilege::Destructive { action: (*action).into() }, lines.clone())
            }
            Want::Login(used) => Some(Topic::Login(used.clone())),
            Want::Person(topic) => Some((**topic).clone()),
            Want::Always(preview) => Some(Topic::Always { intent: asker.intent.clone(), preview: preview.clone() }),
        }
    }

    /// What an "ask before every action" rule asks.
    fn rule_topic(&self, asker: &Asker, want: &Want) -> Option<Topic> {
        let asks = |place: &Place| self.rule(&asker.client, place).is_some_and(|rule| rule.kind == RuleKind::Ask);
        let (place, _) = reach(want).into_iter().find(|(place, level)| *level == Level::Act && asks(place))?;
        Some(Topic::Action { site: place.site().into(), intent: asker.intent.clone() })
    }

    /// Why the topic need not be put to the person, if it need not.
    fn settle(&mut self, asker: &Asker, want: &Want, topic: &Topic, passes: &[Topic], now: Millis) -> Option<Basis> {
        if passes.contains(topic) {
            return Some(Basis::Person);
        }
        let privileges = match (topic, want) {
            (Topic::Action { .. } | Topic::Always { .. } | Topic::Handoff { .. } | Topic::Loosen, _) => return None,
            (Topic::Login(used), _) => return self.leases.end(asker, used, now).map(|_| Basis::Person),
            _ if asker.managed && is_harmless_when_managed(asker, want) => return Some(Basis::Free),
            _ if asker.policy == Policy::Open => return Some(Basis::OpenPolicy),
            (Topic::Site { site, .. }, Want::Page(_, Level::Read)) => &[Privilege::Read { site: Some(site.clone()) }],
            (Topic::Site { site, .. }, _) => &[Privilege::Act { site: Some(site.clone()) }],
            (Topic::Class { privileges, .. }, _) => privileges.as_slice(),
        };
        for privilege in privileges {
            self.grants.iter_mut().find(|grant| covers(grant, asker, privilege))?.last_used_at = now;
        }
        Some(Basis::Grant)
    }
}

/// What every call gets while agents are paused.
pub fn paused() -> Error {
    Code::Paused
        .error("the person has paused all agents. Only they can resume, in the sctl app or the extension's popup")
}

fn is_harmless_when_managed(asker: &Asker, want: &Want) -> bool {
    let is_free = |path: &PathBuf| asker.free_folder.as_ref().is_some_and(|folder| path.starts_with(folder));
    match want {
        Want::Files(paths, _) => paths.iter().all(is_free),
        Want::Page(Place::File(path), _) => is_free(path),
        _ => true,
    }
}

/// The places that a want touches, and how. This is what rules apply to.
fn reach(want: &Want) -> Vec<(&Place, Level)> {
    match want {
        Want::Page(place, level) | Want::Ruled(place, level) => vec![(place, *level)],
        Want::Files(_, place) | Want::Credentials(Some(place)) => vec![(place, Level::Act)],
        Want::Close(tabs) => tabs.iter().filter(|tab| !tab.own).map(|tab| (&tab.place, Level::Act)).collect(),
        Want::Local
        | Want::Free
        | Want::Personal(_)
        | Want::Unruled(_)
        | Want::Sweep(_)
        | Want::Credentials(None)
        | Want::Destructive { .. }
        | Want::Login(_)
        | Want::Person(_)
        | Want::Always(_) => Vec::new(),
    }
}

fn covers(grant: &Grant, asker: &Asker, needed: &Privilege) -> bool {
    use Privilege::{Act, Credentials, Read};
    grant.client == asker.client
        && match (&grant.privilege, needed) {
            (Read { site: held } | Act { site: held }, Read { site })
            | (Act { site: held }, Act { site })
            | (Credentials { site: held }, Credentials { site }) => held.is_none() || held == site,
            (held, needed) => held == needed,
        }
}
