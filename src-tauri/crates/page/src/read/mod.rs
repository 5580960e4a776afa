//! Snapshots, Markdown, and what an action changed.

use sctl_api::Request;

use crate::{Done, fault::Result, frame::Frame, turn::Turn};

/// What is remembered of a tab until it is detached.
#[derive(Default)]
pub(crate) struct State {}

/// Runs the request, if it is for one of the reading tools.
pub(crate) async fn run(_turn: &Turn, _request: &Request) -> Option<Result<Done>> {
    None
}

pub(crate) fn changes(_collected: &[(&Frame, &str)]) -> Option<String> {
    None
}
