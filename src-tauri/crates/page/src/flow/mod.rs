//! Labels, the steps of flows, the intent tools, and what is noted of an action so that it can become a step.

mod aim;
mod check;
mod intent;
mod manner;
mod played;
mod step;
mod trace;

use futures_util::{FutureExt, future::BoxFuture};
use sctl_api::Request;

pub(crate) use self::{
    aim::{Aiming, attend, bind},
    played::played,
    trace::trace,
};
pub use self::{manner::Manner, trace::Trace};
use crate::{Done, fault::Result, turn::Turn};

/// Runs the request, if it is for one of the tools here.
pub(crate) fn run<'a>(turn: &'a Turn, request: &'a Request) -> Option<BoxFuture<'a, Result<Done>>> {
    None.or_else(|| Some(step::run(turn, request.get()?).boxed()))
        .or_else(|| Some(check::bind_ahead(turn, request.get()?).boxed()))
        .or_else(|| Some(check::compile(turn, request.get()?).boxed()))
        .or_else(|| Some(intent::verify(turn, request.get()?).boxed()))
        .or_else(|| Some(intent::look(turn, request.get()?).boxed()))
        .or_else(|| Some(intent::explain(turn, request.get()?).boxed()))
}
