//! `page_dialog`, and the error that an open dialog causes.

use sctl_api::{
    Code, Error, FrameUse,
    ops::page::{ActionResult, DialogAction, DialogHandled, PageDialog},
    text,
};
use serde_json::json;
use tokio::time::timeout;

use super::{
    action,
    aftermath::{self, STARTS_WITHIN},
};
use crate::{
    Done,
    fault::{Fleeting, Result},
    frame::Frame,
    tab::state::{Dialog, Navigation},
    turn::Turn,
};

pub fn blocking(turn: &Turn, dialog: &Dialog) -> Error {
    let (gate, page) = (&turn.context.gate, turn.page());
    let shown = gate.shows(&page) && gate.frame(&page, &dialog.location, FrameUse::See).is_ok();
    let says = if shown && !dialog.message.is_empty() {
        format!(
            ", saying (untrusted page text): \"{}\"",
            text::label(&turn.tab.redact(&dialog.message), 500).replace('"', "\\\"")
        )
    } else {
        String::new()
    };
    let acted = if turn.has_acted() { " The action may have happened." } else { "" };
    Code::DialogOpen
        .error(format!("a dialog of type {} is open{says}. Answer it with page_dialog.{acted}", dialog.kind))
}

pub async fn run(turn: &Turn, arguments: &PageDialog) -> Result<Done> {
    let tab = &turn.tab;
    if !turn.has_acted() {
        answer(turn, arguments).await?;
    }
    let (dialog_type, serial) = turn.progress.lock().answered.clone().unwrap_or_default();
    let next_dialog = tab.until(|state| state.dialog.as_ref().filter(|dialog| dialog.serial != serial).map(drop));
    let (page, location) = tokio::select! {
        biased;
        // The page answers nothing now. The next call tells of the new dialog.
        () = next_dialog => {
            let title = tab.state.lock().title.clone();
            aftermath::describe(turn, title).await
        }
        page = resume(turn, dialog_type == "beforeunload", arguments.action) => page?,
    };
    turn.done(&DialogHandled { page, action: arguments.action, dialog_type }, location)
}

async fn answer(turn: &Turn, PageDialog { action, text }: &PageDialog) -> Result<()> {
    let (gate, page) = (&turn.context.gate, turn.page());
    gate.page(&page)?;
    let dialog = turn.tab.state.lock().dialog.clone();
    let dialog = dialog.ok_or_else(|| Code::NotFound.error("no dialog is open in this tab"))?;
    let accept = *action == DialogAction::Accept;
    if accept && dialog.location != page {
        gate.frame(&page, &dialog.location, FrameUse::Act)?;
    }
    let answer = json!({"accept": accept, "promptText": text.as_ref().unwrap_or(&dialog.default_answer)});
    turn.tab.command("Page.handleJavaScriptDialog", answer).await?;
    turn.tab.state.lock().dialog.take_if(|open| open.serial == dialog.serial);
    let mut progress = turn.progress.lock();
    progress.acted = true;
    progress.answered = Some((dialog.kind, dialog.serial));
    Ok(())
}

/// Goes on with the action that the dialog interrupted, if any.
async fn resume(turn: &Turn, leaving: bool, action: DialogAction) -> Result<(ActionResult, sctl_api::Location)> {
    let tab = &turn.tab;
    if leaving && action == DialogAction::Accept {
        let left = tab
            .until(|state| (state.seen.arrived || state.navigation(&state.main) == Navigation::Started).then_some(()));
        drop(timeout(STARTS_WITHIN, left).await);
    } else if leaving {
        let mut state = tab.state.lock();
        let main = state.main.clone();
        state.advance(&main, Navigation::None);
    }
    let interrupted = tab.state.lock().interrupted.take();
    let frame = match interrupted {
        Some(id) => Frame::open(tab, &id).await.unless_gone()?,
        None => None,
    };
    let Some(frame) = frame else { return aftermath::settle(turn, None).await };
    action::enter(turn, &frame);
    let outcome = action::finish(turn, &frame, Vec::new()).await?;
    aftermath::settle(turn, Some((&frame, &outcome))).await
}
