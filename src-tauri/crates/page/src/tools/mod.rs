//! The page tools.

pub(crate) mod action;
pub(crate) mod aftermath;
mod dialog;
mod drag;
mod emulate;
mod eval;
pub(crate) mod forms;
pub(crate) mod input;
pub(crate) mod keyboard;
pub(crate) mod navigate;
pub(crate) mod pointer;
pub(crate) mod screenshot;
mod upload;
pub(crate) mod wait;

use std::time::Duration;

use futures_util::{FutureExt, future::BoxFuture};
use sctl_api::{Error, Request, ops::page::PageDialog};

use crate::{
    Done, debug,
    fault::{Fault, Result},
    read,
    tab::state::Status,
    turn::Turn,
};

const FRONT_TAB_STALLS_AFTER: Duration = Duration::from_millis(200);
const FORCING_HELPS_WITHIN: Duration = Duration::from_millis(80);

/// One attempt at a call, which a dialog or the loss of the debugger ends at once.
pub(crate) async fn run(turn: &Turn, request: &Request) -> Result<Done> {
    let tab = &turn.tab;
    if matches!(tab.state.lock().status, Status::Lost) {
        tab.begin_attaching();
    }
    tab.attached().await?;
    // A tab in front draws by itself, and forcing it costs every action a few milliseconds. But its window may be
    // covered, so a call that lasts forces it after all.
    if !turn.context.in_front {
        tab.keep_rendering();
    } else if !tab.state.lock().covered {
        tab.rest();
    }
    let force_rendering = async {
        tokio::time::sleep(FRONT_TAB_STALLS_AFTER).await;
        if tab.keep_rendering() {
            // If the call ends now, it was most likely waiting for a frame.
            tab.state.lock().covered = true;
            tokio::time::sleep(FORCING_HELPS_WITHIN).await;
            tab.state.lock().covered = false;
        }
        std::future::pending().await
    };

    let answers = request.get::<PageDialog>().is_some() || debug::handles(request);
    let interruption = tab.until(|state| match (&state.status, &state.dialog) {
        (Status::Ended(error), _) => Some(Err(error.clone().into())),
        (Status::Lost | Status::Attaching, _) => Some(Err(Fault::Lost)),
        (Status::Live, Some(dialog)) if !answers => Some(Ok(dialog.clone())),
        (Status::Live, _) => None,
    });
    tokio::select! {
        biased;
        dialog = interruption => Err(dialog::blocking(turn, &dialog?).into()),
        done = dispatch(turn, request) => done,
        never = force_rendering => never,
    }
}

fn dispatch<'a>(turn: &'a Turn, request: &'a Request) -> BoxFuture<'a, Result<Done>> {
    macro_rules! first_of {
        ($($tool:path),*) => {
            $(if let Some(arguments) = request.get() {
                return $tool(turn, arguments).boxed();
            })*
        };
    }
    if debug::handles(request) {
        return debug::run(turn, request).boxed();
    }
    if let Some(running) = crate::flow::run(turn, request) {
        return running;
    }
    // These know what to do when they are run again after sending input.
    first_of!(forms::fill, keyboard::type_text, navigate::run, eval::run, dialog::run, emulate::run);
    first_of!(wait::run, screenshot::run);
    if !turn.has_acted() {
        first_of!(pointer::click, pointer::hover, pointer::scroll, drag::run);
        first_of!(keyboard::press, forms::select, upload::run);
    }
    async {
        match read::run(turn, request).await {
            Some(done) => done,
            None if turn.has_acted() => aftermath::report(turn, None).await,
            None => Err(Error::internal(format!("{} is not a page tool", request.spec.name)).into()),
        }
    }
    .boxed()
}

/// Undoes something when a call ends, however it ends.
struct Undo<F: FnMut()>(F);

impl<F: FnMut()> Drop for Undo<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
