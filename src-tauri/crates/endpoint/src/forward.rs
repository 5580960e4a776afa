//! The client's commands to a page, on their way to Chrome, and their answers on the way back.

use std::collections::BTreeMap;

use sctl_api::{TabId, ops::debug::CdpSend};
use sctl_browser::cdp::LinkError;
use serde_json::{Value, json, value::RawValue};

use crate::{
    Bridge, FileUse,
    attach::Screencast,
    bridge::State,
    message::{Command, Fault, Outcome, ReplyTo, domain_of, raw},
};

const MAX_UNANSWERED: usize = 65_536;

impl Bridge {
    /// Waits only for the person, so the commands keep their order. One with no tab goes through any that is attached.
    pub(crate) async fn forward(&self, mut command: Command, tab: Option<TabId>) -> Outcome<()> {
        let tab = tab.map_or_else(|| self.lock().any_tab(&command.method), Ok)?;
        match command.method.as_str() {
            "Runtime.callFunctionOn" => command.params = with_literal_arguments(&command)?,
            // These name no place, and their parameters can be large.
            method if domain_of(method) == "Runtime" => {}
            _ => {
                let mut send = CdpSend { method: command.method.clone(), params: command.read()? };
                self.lock().check(tab, &send)?;
                let files = send.files();
                if !files.is_empty() {
                    let place = self.lock().tabs.get(&tab).ok_or_else(Fault::no_session)?.place.clone();
                    self.allow(FileUse::Upload(files, place)).await?;
                }
                if let Some(url) = send.loads() {
                    let url = self.may_load(url).await?;
                    if send.method == "Page.navigate"
                        && self.lock().navigate_specially(tab, &command.to, &send, &url)?
                    {
                        return Ok(());
                    }
                    // Spelled so that the browser reads it as the guard did.
                    send.params["url"] = url.as_str().into();
                }
                // As checked: Chrome might read a repeated name differently.
                command.params = raw(&send.params);
            }
        }
        self.lock().send(tab, command)
    }

    pub(crate) async fn allow(&self, purpose: FileUse) -> sctl_api::Result<()> {
        let warden = self.lock().warden.clone();
        warden.allow(purpose).await
    }
}

impl State {
    /// The child session that a command is for, if it is for one.
    pub fn child_of(&self, to: &ReplyTo) -> Option<String> {
        to.session.clone().filter(|id| self.sessions.get(id).is_some_and(|session| session.is_child))
    }

    fn any_tab(&self, method: &str) -> Outcome<TabId> {
        let attached = self.tabs.iter().filter(|(_, tab)| tab.info.attached).map(|(id, _)| *id);
        attached.max_by_key(|id| self.own.contains(id)).ok_or_else(|| {
            Fault::failed(format!("{method} goes through a tab, and none is attached; open or attach to a page first"))
        })
    }

    fn check(&mut self, tab: TabId, CdpSend { method, params }: &CdpSend) -> Outcome<()> {
        self.filter().check(method, params)?;
        let request = params.get("requestId").and_then(Value::as_str);
        if request.is_some_and(|request| self.hold_mut(tab).is_some_and(|hold| hold.hidden.contains(request))) {
            return Err(Fault::failed("BLOCKED: the request went to a site that the person has a rule for"));
        }
        Ok(())
    }

    fn send(&mut self, tab: TabId, mut command: Command) -> Outcome<()> {
        if self.unanswered >= MAX_UNANSWERED {
            return Err(Fault::failed(format!("{MAX_UNANSWERED} commands are unanswered; wait for some to end")));
        }
        if let Some(id) = &command.to.session {
            self.sessions.get_mut(id).ok_or_else(Fault::no_session)?.note(&command.method);
        }
        let child = self.child_of(&command.to);
        self.note_work(tab, child.is_some(), &command.method);
        if self.would_disturb(tab, child.as_deref(), &command.method) {
            self.outbox.reply(&command.to, Ok(json!({})));
            return Ok(());
        }
        let paused = match domain_of(&command.method) {
            "Fetch" => self.share_fence(tab, child.as_deref(), &mut command)?,
            _ => None,
        };

        let (handle, session) = (self.handle(), child.clone());
        let Command { to, method, params } = command;
        let is_listing = method.ends_with("Cookies").then(|| method.clone());
        self.relay.send_then(tab, session.as_deref(), &method, &params, move |answer| {
            handle.with(|state| {
                state.unanswered -= 1;
                if let (Some(request), Err(_)) = (paused, &answer) {
                    state.reopen_paused(tab, child.as_deref(), request);
                }
                state.answer(tab, to, is_listing.as_deref(), answer);
            });
        })?;
        self.unanswered += 1;
        Ok(())
    }

    /// Whether the command would switch off what another session relies on, or the fence does.
    fn would_disturb(&self, tab: TabId, child: Option<&str>, method: &str) -> bool {
        (self.has_rules() && matches!(method, "Network.disable" | "Network.setBypassServiceWorker"))
            || method.strip_suffix(".disable").is_some_and(|domain| self.hearers(tab, child, domain).next().is_some())
    }

    fn note_work(&mut self, id: TabId, in_child: bool, method: &str) {
        let Some((place, hold)) = self.tabs.get_mut(&id).and_then(|tab| Some((&tab.place, tab.hold.as_mut()?))) else {
            return;
        };
        if hold.visited.as_ref() != Some(place) {
            self.warden.visited(id, hold.visited.insert(place.clone()));
        }
        match method {
            "Page.startScreencast" if !in_child => {
                if let Screencast::Ours { .. } = std::mem::replace(&mut hold.screencast, Screencast::Clients) {
                    self.post(id, None, "Page.stopScreencast", json!({}));
                }
            }
            "Page.stopScreencast" if !in_child => hold.screencast = Screencast::Off,
            "Runtime.callFunctionOn" | "Runtime.evaluate" | "Page.captureScreenshot" => self.keep_rendering(id),
            _ if domain_of(method) == "Input" => self.keep_rendering(id),
            _ => {}
        }
    }

    /// `listing`: the method, if its result may hold cookies.
    fn answer(&mut self, tab: TabId, to: ReplyTo, listing: Option<&str>, answer: Result<&RawValue, LinkError>) {
        match (answer, listing) {
            // What ran in a tab as it was being taken from the client is not for the client's eyes.
            _ if to.session.as_ref().is_some_and(|id| !self.sessions.contains_key(id)) => {
                self.outbox.pass_reply(&to, Err(Fault::no_session()));
            }
            // Chrome says why next. Clients expect to hear first that the page has closed.
            (Err(LinkError::Refused(reason)), _) if is_detached(&reason) && self.hold_mut(tab).is_some() => {
                self.hold_mut(tab).into_iter().for_each(|hold| hold.cut_off.push(to.clone()));
            }
            (Ok(result), Some(method)) if self.has_rules() => {
                let mut result = serde_json::from_str(result.get()).unwrap_or_default();
                self.filter().redact(method, &mut result);
                self.outbox.reply(&to, Ok(result));
            }
            (answer, _) => self.outbox.pass_reply(&to, answer.map_err(Fault::from)),
        }
    }
}

pub fn is_detached(reason: &str) -> bool {
    reason.starts_with("Detached while handling command") || reason.starts_with("Debugger is not attached")
}

/// `chrome.debugger` drops nulls and sorts keys, so such arguments travel as source text, which V8 evaluates.
fn with_literal_arguments(command: &Command) -> Outcome<Box<RawValue>> {
    type Object = BTreeMap<String, Box<RawValue>>;
    let mut params: Object = command.read()?;
    if let Some(given) = params.get_mut("arguments")
        && let Ok(mut arguments) = serde_json::from_str::<Vec<Object>>(given.get())
    {
        for argument in &mut arguments {
            if let Some(value) = argument.get("value").filter(|value| value.get().starts_with(['n', '{', '['])) {
                *argument = Object::from([("unserializableValue".into(), raw(&format!("({value})")))]);
            }
        }
        *given = raw(&arguments);
    }
    Ok(raw(&params))
}
