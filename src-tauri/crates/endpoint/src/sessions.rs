//! The client's sessions. An extension has one attachment to a tab, which all of the page's sessions share.

use sctl_api::TabId;
use serde_json::{Value, json, value::RawValue};

use crate::{
    bridge::State,
    message::{Fault, Outcome, domain_of},
};

pub struct Session {
    /// None for a session with the browser.
    pub tab: Option<TabId>,
    /// With a frame or a worker. Chrome made its ID, and knows it.
    pub is_child: bool,
    pub target: String,
    /// The session that it was announced on.
    pub parent: Option<String>,
    /// The domains whose events it hears.
    pub domains: Vec<String>,
}

impl Session {
    pub fn new(tab: Option<TabId>, target: &str, parent: Option<&str>) -> Self {
        let (target, parent) = (target.into(), parent.map(Into::into));
        Self { tab, is_child: false, target, parent, domains: vec!["Inspector".into()] }
    }

    fn hears(&self, domain: &str) -> bool {
        self.domains.iter().any(|heard| heard == domain)
    }

    /// Some events need no `enable`, so in most domains any command subscribes.
    pub fn note(&mut self, method: &str) {
        match method.split_once('.').unwrap_or_default() {
            (domain, "disable") => self.domains.retain(|heard| heard != domain),
            ("Target", command) if command != "setAutoAttach" => {}
            ("Fetch" | "Network" | "Runtime", command) if !matches!(command, "enable" | "addBinding") => {}
            (domain, _) if !self.hears(domain) => self.domains.push(domain.into()),
            _ => {}
        }
    }
}

impl State {
    /// With a tab that has been vetted.
    pub fn open_session(&mut self, id: TabId, parent: Option<&str>) -> Outcome<String> {
        let tab = self.tabs.get_mut(&id).filter(|tab| tab.info.attached).ok_or_else(Fault::no_target)?;
        let (info, session) = (json!(tab.info), Session::new(Some(id), &tab.info.target_id, parent));
        let session = self.add_session(session, info);
        self.hold_mut(id).ok_or_else(Fault::no_target)?.sessions.push(session.clone());
        Ok(session)
    }

    pub fn add_session(&mut self, session: Session, info: Value) -> String {
        let id = sctl_wire::random_hex::<16>().to_uppercase();
        let params = json!({"sessionId": id, "targetInfo": info, "waitingForDebugger": false});
        self.outbox.event(session.parent.as_deref(), "Target.attachedToTarget", params);
        self.sessions.insert(id.clone(), session);
        id
    }

    /// Ends a session and those announced on it. The end of a page's last one frees its tab.
    pub fn end_session(&mut self, id: &str) {
        let is_below = |session: &Session| session.parent.as_deref() == Some(id);
        let below: Vec<_> = self.sessions.iter().filter(|(_, s)| is_below(s)).map(|(id, _)| id.clone()).collect();
        below.iter().for_each(|id| self.end_session(id));
        let Some(Session { tab, target, parent, .. }) = self.sessions.remove(id) else { return };
        self.outbox.event(parent.as_deref(), "Target.detachedFromTarget", json!({"sessionId": id, "targetId": target}));
        let Some((tab, hold)) = tab.and_then(|tab| Some((tab, self.hold_mut(tab)?))) else { return };
        hold.fences.remove(&Some(id.into()));
        hold.sessions.retain(|session| session != id);
        if hold.sessions.is_empty() {
            self.declined.insert(tab);
            self.release(tab);
            self.announce(tab, "Target.targetInfoChanged");
        }
    }

    /// The sessions with a page, or with a child of it, that hear this domain's events.
    pub fn hearers<'a>(&'a self, tab: TabId, child: Option<&'a str>, domain: &'a str) -> impl Iterator<Item = &'a str> {
        let hold = self.tabs.get(&tab).and_then(|tab| tab.hold.as_ref()).filter(|_| child.is_none());
        let candidates = hold.into_iter().flat_map(|hold| &hold.sessions).map(String::as_str).chain(child);
        candidates.filter(move |id| self.sessions.get(*id).is_some_and(|session| session.hears(domain)))
    }

    pub fn broadcast(&self, tab: TabId, child: Option<&str>, method: &str, params: &RawValue) {
        for session in self.hearers(tab, child, domain_of(method)) {
            self.outbox.pass_event(Some(session), method, params);
        }
    }
}
