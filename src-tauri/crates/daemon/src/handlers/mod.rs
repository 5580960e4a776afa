//! What each operation does once it may run, in a file for each domain.

mod browsers;
mod page;
mod tabs;
mod trust;

use std::{collections::HashMap, sync::LazyLock};

use futures_util::future::BoxFuture;
use sctl_api::{Error, Operation, Reply, Result};

use crate::pipeline::Job;

trait Run: Operation {
    fn run(&self, job: &Job<'_>) -> impl Future<Output = Result<Self::Output>> + Send;
}

type Handler = (&'static str, for<'a> fn(&'a Job<'a>) -> BoxFuture<'a, Result<Reply>>);

static HANDLERS: LazyLock<HashMap<&str, Handler>> = LazyLock::new(|| {
    let domains = [browsers::handlers(), page::handlers(), tabs::handlers(), trust::handlers()];
    domains.into_iter().flatten().map(|handler| (handler.0, handler)).collect()
});

fn handler<O: Run>() -> Handler {
    (O::SPEC.name, |job| {
        Box::pin(async move {
            let operation = job.request.get::<O>().ok_or_else(|| Error::internal("two operations share a name"))?;
            Reply::new(&operation.run(job).await?)
        })
    })
}

/// Whatever has no handler here is the page engine's.
pub async fn run(job: &Job<'_>) -> Result<Reply> {
    match HANDLERS.get(job.request.spec.name) {
        Some((_, handler)) => handler(job).await,
        None => page::run_in_engine(job).await,
    }
}

#[cfg(test)]
mod tests {
    use sctl_api::{Scope, catalogue};

    #[test]
    fn every_operation_has_a_handler_or_works_on_a_tab() {
        for entry in catalogue::entries() {
            let on_tab = matches!(entry.spec.scope, Scope::Tab { .. });
            assert!(on_tab || super::HANDLERS.contains_key(entry.spec.name), "{}", entry.spec.name);
        }
    }
}
