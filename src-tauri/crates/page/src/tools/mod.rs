//! The page tools.

use sctl_api::{Error, Request};
use serde_json::Value;

use crate::{Done, fault::Result, read, turn::Turn};

pub(crate) async fn run(turn: &Turn, request: &Request) -> Result<Done> {
    turn.tab.attached().await?;
    turn.tab.keep_rendering();
    read::run(turn, request).await.unwrap_or_else(|| Err(Error::internal("not a page tool").into()))
}

pub(crate) fn rescue(_request: &Request) -> Option<(&'static str, Value)> {
    None
}
