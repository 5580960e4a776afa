//! Keeps what an action was, so that it can be saved as a step. The work is left for after the call's reply.

use sctl_api::{
    Error, Request,
    ops::{
        flow::{Action, FlowStep, Step},
        page::{
            ActionResult, Button, PageClick, PageDialog, PageDrag, PageFill, PageHover, PageNavigate, PagePress,
            PageSelect, PageType, PageUpload, PageWait, Target,
        },
    },
};
use sctl_flow::{
    outline::Naming,
    record::{self, Deed},
};

use super::{
    Aiming,
    aim::{Caret, Scene},
    manner::is_text,
};
use crate::{
    Done,
    engine::WAS_SENT,
    read::outline::{self, LastSnapshot},
    turn::Turn,
};

const UNCHECKED: &str = "the page was too large to check that no other control has this label";

/// It holds the page's facts and whatever was typed, so it is not to be kept.
pub struct Trace {
    step: Result<Step, &'static str>,
    aiming: Aiming,
    /// The action's result, as JSON.
    result: String,
    snapshot: Option<LastSnapshot>,
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Trace")
    }
}

/// None for a call that a flow can do without.
pub(crate) fn trace(turn: &Turn, request: &Request, done: &Done) -> Option<Trace> {
    let step = step_of(request)?;
    let mut aiming = std::mem::take(&mut turn.progress.lock().aiming);
    if aiming.from.is_empty() {
        aiming.from.clone_from(&done.location.url);
    }
    aiming.from = turn.tab.redact(&aiming.from).to_string();
    let sampled = aiming.scene.as_ref().filter(|(_, scene)| scene.partial);
    let snapshot = sampled.and_then(|(document, _)| LastSnapshot::of(turn, *document));
    let shown = turn.context.gate.shows(&done.location);
    let result = if shown { turn.tab.redact(done.reply.json()).to_string() } else { String::new() };
    Some(Trace { step, aiming, result, snapshot })
}

fn step_of(request: &Request) -> Option<Result<Step, &'static str>> {
    let plain = |action| Step { action, ..Step::default() };
    let on = |action, Target { name, role, near, .. }: &Target| Step {
        name: name.clone(),
        role: role.clone(),
        near: near.clone(),
        ..plain(action)
    };
    let only_if = |holds: bool, step: Step, otherwise| Some(holds.then_some(step).ok_or(otherwise));
    if let Some(FlowStep { step, after, .. }) = request.get() {
        let name = step.name.clone().filter(|_| step.uid.is_none());
        return after.is_none().then(|| Ok(Step { name, uid: None, ..step.clone() }));
    }
    if let Some(PageNavigate { url, .. }) = request.get() {
        let step = Step { url: url.clone(), ..plain(Action::Navigate) };
        return only_if(url.is_some(), step, "flows do not go back, go forward or reload");
    }
    if let Some(PageClick { target, button, count, modifiers, .. }) = request.get() {
        let is_plain = *button == Button::Left && count.unwrap_or(1) == 1 && modifiers.is_empty();
        return only_if(is_plain, on(Action::Click, target), "flows make only single left clicks");
    }
    if let Some(PageSelect { target, values }) = request.get() {
        let step = Step { value: values.first().cloned(), ..on(Action::Select, target) };
        return only_if(values.len() == 1, step, "flows choose one option at a time");
    }
    if let Some(PageType { text }) = request.get() {
        let step = Step { text: Some(text.clone()), ..plain(Action::Type) };
        return only_if(!text.contains(['\n', '\r', '\t']), step, "flows do not press Enter or Tab while they type");
    }
    if request.get::<PageDrag>().is_some()
        || request.get::<PageUpload>().is_some()
        || request.get::<PageDialog>().is_some()
    {
        return Some(Err("flows do not drag, upload or answer dialogs"));
    }
    let waits = |wait: &&PageWait| wait.text.is_some() || wait.url.is_some();
    let step = (request.get().map(|PageHover { target, .. }| on(Action::Hover, target)))
        .or(request
            .get()
            .map(|PageFill { target, text }| Step { text: Some(text.clone()), ..on(Action::Fill, target) }))
        .or(request.get().map(|PagePress { key }| Step { key: Some(key.clone()), ..plain(Action::Press) }))
        .or(request.get().filter(waits).map(|PageWait { text, url, .. }| Step {
            expect_text: text.clone(),
            expect_url: url.clone(),
            ..plain(Action::Check)
        }));
    step.map(Ok)
}

impl Trace {
    /// Of an action that reached the page at `url`, although its call failed. A flow without it would do something else.
    pub fn unfinished(request: &Request, error: &Error, url: String) -> Option<Self> {
        let step = Err("it was sent, but its call ran out of time");
        let mut aiming = Aiming::default();
        aiming.from = url;
        (error.message.ends_with(WAS_SENT) && step_of(request).is_some()).then(|| Self {
            step,
            aiming,
            result: String::new(),
            snapshot: None,
        })
    }

    pub fn into_deed(self) -> Deed {
        let mut doubt = None;
        let step = self.step.clone().and_then(|step| self.complete(step, &mut doubt));
        Deed { step, doubt, from: self.aiming.from }
    }

    fn complete(&self, mut step: Step, doubt: &mut Option<String>) -> Result<Step, &'static str> {
        let Aiming { from, secret, caret, scene, .. } = &self.aiming;
        if *secret && step.key.as_deref().is_some_and(is_text) {
            return Err("it typed a character of a password");
        }
        match caret.filter(|_| step.action == Action::Type) {
            Some(Caret::OverAll) => step.action = Action::Fill,
            Some(Caret::Inside) => return Err("flows do not type into the middle of a text"),
            None => {}
        }
        if step.action.has_target() && step.name.is_none() {
            let Naming { name, role, near } = self.naming(step.action)?;
            (step.name, step.role, step.near) = (Some(name), role, near);
            let is_sampled = scene.as_ref().is_some_and(|(_, scene)| scene.partial);
            *doubt = (is_sampled && self.snapshot.is_none()).then(|| UNCHECKED.into());
        }
        if *secret && matches!(step.action, Action::Fill | Action::Type) {
            let login = record::login_for(from);
            *doubt = Some(format!(
                "the password was not kept; add a login labelled {login} in the app, or pass --secret-env {login}.password=VARIABLE"
            ));
            step =
                Step { action: Action::Secret, text: None, login: Some(login), field: Some("password".into()), ..step };
        }
        // Of a site that the client may not read, nothing is kept.
        let unseen = ActionResult { url: step.url.clone().unwrap_or_else(|| from.clone()), ..ActionResult::default() };
        record::expect(&mut step, from, &serde_json::from_str(&self.result).unwrap_or(unseen));
        Ok(step)
    }

    fn naming(&self, action: Action) -> Result<Naming, &'static str> {
        if let Some(naming) = &self.aiming.naming {
            return Ok(naming.clone());
        }
        let (document, Scene { facts, element, .. }) =
            self.aiming.scene.as_ref().ok_or("it was aimed at no named control")?;
        let census = self.snapshot.as_ref().map(LastSnapshot::census).unwrap_or_default();
        let naming = outline::of_scene(*document, facts).name(action, (*document, *element), &census);
        naming.ok_or("no label tells its control from the others")
    }
}
