//! What each operation does once it may run, in a file for each domain.

mod browsers;
mod claims;
mod confirm;
mod data;
mod debug;
mod desk;
mod endpoint;
mod flow;
mod lifecycle;
mod logins;
mod page;
mod protected;
mod scripts;
mod tabs;
mod trace;
mod trust;

use std::{collections::HashMap, sync::LazyLock};

use futures_util::future::BoxFuture;
use sctl_api::{Error, Operation, Reply, Request, Result};
use sctl_guard::Preview;

use crate::pipeline::{CallGate, Job};

trait Run: Operation {
    /// What the person must see of a destructive call, beyond what its arguments say. It changes nothing.
    fn preview(&self, _gate: &CallGate) -> impl Future<Output = Result<Preview>> + Send {
        async { Ok(Preview::default()) }
    }

    fn run(&self, job: &Job<'_>) -> impl Future<Output = Result<Self::Output>> + Send;
}

struct Handler {
    name: &'static str,
    preview: for<'a> fn(&'a Request, &'a CallGate) -> BoxFuture<'a, Result<Preview>>,
    run: for<'a> fn(&'a Job<'a>) -> BoxFuture<'a, Result<Reply>>,
}

static HANDLERS: LazyLock<HashMap<&str, Handler>> = LazyLock::new(|| {
    let domains = [
        browsers::handlers(),
        claims::handlers(),
        confirm::handlers(),
        data::handlers(),
        debug::handlers(),
        desk::handlers(),
        lifecycle::handlers(),
        logins::handlers(),
        endpoint::handlers(),
        flow::handlers(),
        page::handlers(),
        scripts::handlers(),
        protected::handlers(),
        tabs::handlers(),
        trace::handlers(),
        trust::handlers(),
    ];
    domains.into_iter().flatten().map(|handler| (handler.name, handler)).collect()
});

fn handler<O: Run>() -> Handler {
    fn arguments<O: Run>(request: &Request) -> Result<&O> {
        request.get().ok_or_else(|| Error::internal("two operations share a name"))
    }
    Handler {
        name: O::SPEC.name,
        preview: |request, gate| Box::pin(async move { arguments::<O>(request)?.preview(gate).await }),
        run: |job| Box::pin(async move { Reply::new(&arguments::<O>(job.request)?.run(job).await?) }),
    }
}

pub async fn preview(request: &Request, gate: &CallGate) -> Result<Preview> {
    match HANDLERS.get(request.spec.name) {
        Some(handler) => (handler.preview)(request, gate).await,
        None => Ok(Preview::default()),
    }
}

/// Whatever has no handler here is the page engine's.
pub async fn run(job: &Job<'_>) -> Result<Reply> {
    match HANDLERS.get(job.request.spec.name) {
        Some(handler) => (handler.run)(job).await,
        None => page::run_in_engine(job).await,
    }
}

#[cfg(test)]
mod tests {
    use sctl_api::{Scope, catalogue, ops::tasks};

    #[test]
    fn every_operation_has_a_handler_or_works_on_a_tab() {
        for entry in catalogue::entries().iter().filter(|entry| !tasks::TOOLS.contains(&entry.spec.name)) {
            let on_tab = matches!(entry.spec.scope, Scope::Tab { .. });
            assert!(on_tab || super::HANDLERS.contains_key(entry.spec.name), "{}", entry.spec.name);
        }
    }
}
