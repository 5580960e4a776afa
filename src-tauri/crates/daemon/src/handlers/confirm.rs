use sctl_api::{
    Code, Result,
    ops::confirm::{ConfirmAction, Confirmed},
};
use sctl_guard::Preview;

use super::{CallGate, Handler, Job, Run, handler};

/// A dialog cuts a longer line in the middle.
const LINE_LENGTH: usize = 150;

pub fn handlers() -> Vec<Handler> {
    vec![handler::<ConfirmAction>()]
}

impl Run for ConfirmAction {
    async fn preview(&self, gate: &CallGate) -> Result<Preview> {
        if gate.hub.person.is_none() {
            return Err(Code::Unsupported.error(
                "this client cannot show a question, and the sctl app is not there to. Ask the person in your reply",
            ));
        }
        let note = "Allowing only tells it that you agree; it gains no permission. It says:".into();
        Ok(Preview { note, lines: self.message.trim().lines().flat_map(wrap).collect(), ..Preview::default() })
    }

    async fn run(&self, _job: &Job<'_>) -> Result<Confirmed> {
        Ok(Confirmed::YES)
    }
}

/// Breaks after a space where there is one.
fn wrap(line: &str) -> Vec<String> {
    let (mut rest, mut lines) = (line, Vec::new());
    while let Some((limit, _)) = rest.char_indices().nth(LINE_LENGTH) {
        let (first, later) = rest.split_at(rest[..limit].rfind(' ').map_or(limit, |space| space + 1));
        lines.push(first.into());
        rest = later;
    }
    lines.push(rest.into());
    lines
}
