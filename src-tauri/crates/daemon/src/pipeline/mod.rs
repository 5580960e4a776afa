//! The one way that a call takes: decode, find the browser and the tab, guard, record the intent, run, check the
//! site reached, reply and audit.

mod ask;
mod gate;
mod guarded;
mod job;
mod merge;
pub mod never;
mod origin;
mod record;
mod route;
mod target;
mod wants;

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use sctl_api::{Call, Code, Error, MAX_RESULT_BYTES, Reply, Result, catalogue, ops::scripts::ScriptsSource};

pub use self::{
    ask::{ask, ask_where},
    gate::CallGate,
    job::Job,
    origin::Origin,
    target::Target,
};
use self::{record::Record, route::route};
use crate::hub::Hub;

pub async fn call(hub: &Arc<Hub>, origin: Origin<'_>, call: Call) -> Result<Reply> {
    let Call { operation, arguments, client } = call;
    let record = Record::begin(hub, &client, &operation);
    let work = async {
        let request = catalogue::decode(&operation, arguments)?;
        record.summarize(request.intent());
        let mut reply = route(hub, &origin, &client, &request, &record).await?;
        if request.is_untrusted() {
            reply.add("contentTrust", "untrusted-page-content")?;
        }
        match reply.size() {
            size @ ..=MAX_RESULT_BYTES => record.measure(size),
            // A script has 2 MiB at most, however large escaping makes it.
            size if request.get::<ScriptsSource>().is_some() => record.measure(size),
            size => return Err(too_large(&reply, size)),
        }
        Ok(reply)
    };
    let result = AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| {
        tracing::error!("{operation} panicked");
        Err(Error::internal("sctl failed unexpectedly; its log may say more"))
    });
    record.end(result.as_ref().err()).await;
    result
}

fn too_large(reply: &Reply, size: usize) -> Error {
    let remedy = match reply.image {
        Some(_) => "ask for jpeg, a lower quality, or the viewport only",
        None => "ask for a part of it",
    };
    Code::PayloadTooLarge.error(format!("the result has {size} bytes, and the limit is 4 MiB; {remedy}"))
}
