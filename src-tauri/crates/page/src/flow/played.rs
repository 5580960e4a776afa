//! An action as the replay shows it: what kind, where, and never what was typed.

use jiff::Timestamp;
use sctl_api::{
    Location, Request,
    ops::{
        flow::{Action, FlowStep},
        page::{PageNavigate, PagePress},
        trace::PastAction,
    },
    text,
};

use super::manner::is_text;
use crate::{Done, turn::Turn};

const LONGEST_URL: usize = 2000;

/// With the page that it was done on, or that it went to.
pub(crate) fn played(turn: &Turn, request: &Request, done: &Done) -> Option<(PastAction, Location)> {
    let action = turn.context.manner.action.filter(|action| *action != Action::Check)?;
    let step = request.get().map(|FlowStep { step, .. }| step);
    let tainted = turn.tab.caution().tainted;
    let aiming = &turn.progress.lock().aiming;
    let (mut uid, mut bounds) =
        aiming.spot.map_or((String::new(), None), |(number, bounds)| (format!("e{number}"), bounds));
    let mut page = if aiming.from.is_empty() { done.location.clone() } else { Location::at(&aiming.from) };
    if action == Action::Press {
        let key = request.get().map(|PagePress { key }| key).or(step.and_then(|step| step.key.as_ref()))?;
        (uid, bounds) = (if is_text(key) && (aiming.secret || tainted) { "•".into() } else { key.clone() }, None);
    } else if action == Action::Navigate {
        let asked =
            request.get().and_then(|PageNavigate { url, .. }| url.as_ref()).or(step.and_then(|step| step.url.as_ref()));
        // Going back can lead to a site that the client may not read.
        let url = asked.or(turn.context.gate.shows(&done.location).then_some(&done.location.url))?;
        (uid, page) = (text::label(&turn.tab.redact(url), LONGEST_URL), Location::at(url));
    }
    Some((
        PastAction { action: action.to_string(), uid, r#box: bounds, timestamp: Timestamp::now().as_millisecond() },
        page,
    ))
}
