//! How a call goes about its action: what its label may mean, how long it is waited for, and what a watcher sees.

use std::time::Duration;

use sctl_api::{
    Request,
    ops::{
        flow::{Action, FlowBind, FlowStep, Timings},
        page::{Chord, Modifier, PagePress, PageScroll},
    },
};
use serde::Serialize;

#[derive(Debug, Clone, Default)]
pub struct Manner {
    /// As errors call the action.
    pub(super) verb: String,
    /// None for a tool that no step does the work of.
    pub(super) action: Option<Action>,
    pub(crate) in_flow: bool,
    /// How long a label that does not bind is tried again.
    pub(super) patience: Duration,
    /// Nobody will ask what changed.
    pub(super) brief: bool,
    /// The pause after each typed character.
    pub(super) typing: Duration,
    pub(super) cue: Option<Cue>,
}

/// The agent's `Cue`.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Cue {
    kind: &'static str,
    key: Option<String>,
    up: bool,
    paced: bool,
}

impl Manner {
    /// `watched`: somebody is looking at the browser, and wants to follow.
    pub fn of(request: &Request, watched: bool) -> Self {
        if let Some(FlowStep { step, timings, changes, .. }) = request.get() {
            let paced = !timings.pace(watched).is_zero();
            return Self {
                // A step that has no label gets one from the walk that finds the changes.
                brief: !changes && step.uid.is_none(),
                typing: timings.typing(watched),
                cue: watched.then(|| cue(step.action, step.key.as_deref(), step.dy.unwrap_or_default(), paced)),
                ..Self::in_flow(step.action, *timings)
            };
        }
        if let Some(FlowBind { timings, .. }) = request.get() {
            return Self::in_flow(Action::Check, *timings);
        }
        let verb = request.spec.name.trim_start_matches("page_");
        let action: Option<Action> = serde_json::from_value(verb.into()).ok();
        let key = request.get::<PagePress>().map(|press| press.key.as_str());
        let dy = request.get::<PageScroll>().map_or(0.0, |scroll| scroll.dy);
        Self {
            verb: verb.into(),
            action,
            // In time to list the candidates.
            patience: Timings::default().expect().min(request.timeout() / 2),
            cue: action.filter(|_| watched).map(|action| cue(action, key, dy, false)),
            ..Self::default()
        }
    }

    fn in_flow(action: Action, timings: Timings) -> Self {
        Self {
            verb: action.to_string(),
            action: Some(action),
            in_flow: true,
            patience: timings.expect(),
            ..Self::default()
        }
    }
}

fn cue(action: Action, key: Option<&str>, dy: f64, paced: bool) -> Cue {
    let kind = match action {
        Action::Click => "click",
        Action::Fill | Action::Type | Action::Select | Action::Secret => "field",
        Action::Scroll => "scroll",
        Action::Press => "key",
        Action::Hover | Action::Navigate | Action::Check => "hover",
    };
    let key = key.map(|key| if key == " " { "Space" } else { key }).filter(|key| *key == "Space" || !is_text(key));
    Cue { kind, key: key.map(Into::into), up: dy < 0.0, paced }
}

/// Whether pressing this types a character, which could be part of a password.
pub(super) fn is_text(key: &str) -> bool {
    Chord::parse(key, false).is_ok_and(|chord| {
        chord.key.name.chars().count() == 1 && chord.held.iter().all(|key| key.modifier() == Some(Modifier::Shift))
    })
}
