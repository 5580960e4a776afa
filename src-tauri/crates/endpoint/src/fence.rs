//! Stops a document that is out of the client's reach before it loads, and so before any script of the client's could
//! run in it. The fence is request interception, which the client's own shares.

use std::collections::{HashMap, HashSet};

use sctl_api::TabId;
use sctl_guard::Place;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use crate::{
    FileUse,
    bridge::State,
    message::{Command, Fault, MAX_MESSAGE, Outcome, raw},
    pattern::Pattern,
};

/// A tab's, by child session.
pub type Fences = HashMap<Option<String>, Fence>;

#[derive(Default)]
pub struct Fence {
    wanted: Option<Interception>,
    /// The paused requests that the client knows of. It may answer no others.
    shown: HashSet<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Interception {
    #[serde(default = "every_request")]
    patterns: Vec<Pattern>,
    #[serde(default)]
    handle_auth_requests: bool,
}

fn every_request() -> Vec<Pattern> {
    vec![Pattern::default()]
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    request_id: String,
    request: Address,
    resource_type: String,
    network_id: Option<String>,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
}

#[derive(Deserialize)]
struct Address {
    url: String,
}

impl State {
    pub fn raise_fence(&mut self, tab: TabId, child: Option<&str>) {
        // Ours go first and alone, since Chrome refuses them all if one of the client's is wrong.
        self.post(tab, child, "Fetch.enable", json!({"patterns": self.own_patterns()}));
        if self.fence(tab, child).is_some_and(|fence| fence.wanted.is_some()) {
            let shared = self.fence_params(tab, child);
            self.post(tab, child, "Fetch.enable", shared);
        }
        if self.has_rules() {
            // A site's service worker would answer a navigation without a request.
            self.post(tab, child, "Network.enable", json!({}));
            self.post(tab, child, "Network.setBypassServiceWorker", json!({"bypass": true}));
        }
    }

    pub fn raise_fences(&mut self, tab: TabId) {
        let children: Vec<_> = self.hold_mut(tab).into_iter().flat_map(|hold| hold.fences.keys().cloned()).collect();
        children.iter().for_each(|child| self.raise_fence(tab, child.as_deref()));
    }

    /// Makes a Fetch command of the client's into one that leaves the fence standing. Gives the paused request that
    /// it answers, which counts as answered unless Chrome refuses.
    pub fn share_fence(&mut self, tab: TabId, child: Option<&str>, command: &mut Command) -> Outcome<Option<String>> {
        let fence = self.fence(tab, child).ok_or_else(Fault::no_session)?;
        match command.method.as_str() {
            "Fetch.enable" => fence.wanted = Some(command.read()?),
            "Fetch.disable" => {
                for request in std::mem::take(fence).shown {
                    self.post(tab, child, "Fetch.continueRequest", json!({"requestId": request}));
                }
            }
            method => {
                #[derive(Deserialize)]
                #[serde(rename_all = "camelCase")]
                struct Named {
                    request_id: String,
                }
                let request = command.read::<Named>()?.request_id;
                let reads = matches!(method, "Fetch.getResponseBody" | "Fetch.takeResponseBodyAsStream");
                let is_shown = if reads { fence.shown.contains(&request) } else { fence.shown.remove(&request) };
                return if is_shown { Ok(Some(request)) } else { Err(Fault::invalid("Invalid InterceptionId.")) };
            }
        }
        (command.method, command.params) = ("Fetch.enable".into(), raw(&self.fence_params(tab, child)));
        Ok(None)
    }

    /// Lets the client answer a paused request again.
    pub fn reopen_paused(&mut self, tab: TabId, child: Option<&str>, request: String) {
        self.fence(tab, child).map(|fence| fence.shown.insert(request));
    }

    pub fn on_paused(&mut self, tab: TabId, child: Option<&str>, method: &str, paused: Paused, params: &RawValue) {
        let place = Place::of_url(&paused.request.url);
        if !self.forbids(&paused.request.url) {
            return self.show_paused(tab, child, method, &paused, params);
        }
        let is_document = paused.resource_type == "Document";
        match place {
            // The person may be the one who is going there, and the request goes on once the debugger has left.
            _ if is_document && !self.own.contains(&tab) => self.withdraw(tab),
            Place::File(path) => {
                let allowed = self.warden.allow(FileUse::Open(path));
                let (child, method, params) = (child.map(str::to_owned), method.to_owned(), params.to_owned());
                self.spawn(|bridge| async move {
                    match allowed.await {
                        Ok(()) => bridge.lock().show_paused(tab, child.as_deref(), &method, &paused, &params),
                        Err(_) => bridge.lock().abort(tab, child.as_deref(), &paused),
                    }
                });
            }
            _ if is_document => self.abort(tab, child, &paused),
            _ => {
                self.hold_mut(tab).into_iter().for_each(|hold| hold.hidden.extend(paused.network_id.clone()));
                self.let_through(tab, child, method, &paused);
            }
        }
    }

    /// Passes on a Network event, or the start of a navigation, without what belongs to a site with a rule.
    pub fn screen_traffic(
        &mut self,
        tab: TabId,
        child: Option<&str>,
        method: &str,
        params: &RawValue,
    ) -> serde_json::Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Traffic {
            request_id: Option<String>,
            #[serde(rename = "type")]
            kind: Option<Value>,
            url: Option<String>,
            #[serde(default)]
            request: Value,
        }
        let Traffic { request_id, kind, url, request } = serde_json::from_str(params.get())?;
        // A WebSocket goes to the same site, with the same cookies.
        let url = url.as_deref().or(request["url"].as_str()).unwrap_or_default();
        let url = url.strip_prefix("ws").map_or_else(|| url.into(), |rest| format!("http{rest}"));
        let is_ruled = self.is_ruled(&Place::of_url(&url));
        let is_document = request_id.is_none() || kind.is_some_and(|kind| kind == "Document");
        if is_ruled && is_document && !self.own.contains(&tab) {
            self.withdraw(tab);
        }
        let Some(hold) = self.hold_mut(tab) else { return Ok(()) };
        let is_hidden = request_id.as_ref().is_some_and(|id| hold.hidden.contains(id));
        hold.hidden.extend(request_id.filter(|_| is_ruled && !is_document));
        match method {
            // The page knows this much itself, and a client would wait for the end of what it has seen begin.
            "Network.requestWillBeSent" if is_ruled && !params.get().contains("\"redirectResponse\"") => {}
            "Network.loadingFinished" | "Network.loadingFailed" => {}
            _ if is_hidden => return Ok(()),
            "Network.requestWillBeSentExtraInfo" | "Network.responseReceivedExtraInfo" => {
                let mut params = serde_json::from_str(params.get())?;
                self.filter().redact(method, &mut params);
                self.broadcast(tab, child, method, &raw(&params));
                return Ok(());
            }
            _ => {}
        }
        self.broadcast(tab, child, method, params);
        Ok(())
    }

    fn fence(&mut self, tab: TabId, child: Option<&str>) -> Option<&mut Fence> {
        Some(self.hold_mut(tab)?.fences.entry(child.map(Into::into)).or_default())
    }

    /// They are wide, and each request that they pause is judged.
    fn own_patterns(&self) -> Vec<Pattern> {
        let sites = self.rules.rules.iter().map(|rule| format!("*://*{}*", rule.site.trim_start_matches("*.")));
        sites.chain(["file:*".into()]).map(Pattern::of_urls).collect()
    }

    fn fence_params(&mut self, tab: TabId, child: Option<&str>) -> Value {
        let mut patterns = self.own_patterns();
        let wanted = self.fence(tab, child).and_then(|fence| fence.wanted.as_ref());
        patterns.extend(wanted.into_iter().flat_map(|wanted| wanted.patterns.clone()));
        json!({"patterns": patterns, "handleAuthRequests": wanted.is_some_and(|wanted| wanted.handle_auth_requests)})
    }

    fn show_paused(&mut self, tab: TabId, child: Option<&str>, method: &str, paused: &Paused, params: &RawValue) {
        let pauses = |pattern: &Pattern| pattern.pauses(&paused.request.url, &paused.resource_type);
        // Our own patterns pause a request only before it is sent.
        let is_not_ours = method == "Fetch.authRequired"
            || paused.response_status_code.is_some()
            || paused.response_error_reason.is_some()
            || !self.own_patterns().iter().any(pauses);
        let is_heard = self.hearers(tab, child, "Fetch").next().is_some() && params.get().len() <= MAX_MESSAGE;
        let Some(Fence { wanted, shown }) = self.fence(tab, child) else { return };
        if is_heard && wanted.as_ref().is_some_and(|wanted| is_not_ours || wanted.patterns.iter().any(pauses)) {
            shown.insert(paused.request_id.clone());
            self.broadcast(tab, child, method, params);
        } else {
            self.let_through(tab, child, method, paused);
        }
    }

    fn let_through(&self, tab: TabId, child: Option<&str>, method: &str, Paused { request_id, .. }: &Paused) {
        if method == "Fetch.authRequired" {
            let params = json!({"requestId": request_id, "authChallengeResponse": {"response": "Default"}});
            self.post(tab, child, "Fetch.continueWithAuth", params);
        } else {
            self.post(tab, child, "Fetch.continueRequest", json!({"requestId": request_id}));
        }
    }

    /// No error page is shown for this reason, so the frame stays where it is.
    fn abort(&self, tab: TabId, child: Option<&str>, Paused { request_id, .. }: &Paused) {
        self.post(tab, child, "Fetch.failRequest", json!({"requestId": request_id, "errorReason": "Aborted"}));
    }
}
