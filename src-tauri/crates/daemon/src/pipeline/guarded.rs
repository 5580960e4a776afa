//! A call on one browser, from finding its tab to running it.

use std::{sync::Arc, time::Duration};

use sctl_api::{Code, Reply, Request, Result};
use sctl_guard::{Basis, Verdict};
use tokio::time::timeout;

use super::{CallGate, Job, Origin, Record, Target, ask, target, wants};
use crate::{claims::Reach, handlers, vault};

/// The page engine keeps a call's deadline, and can say what it waited for. This one is behind it.
const GRACE: Duration = Duration::from_secs(5);

/// Runs a call on one browser, or on the daemon, and keeps filled secrets out of its result.
pub async fn veiled(origin: &Origin<'_>, request: &Request, record: &Record<'_>, gate: Arc<CallGate>) -> Result<Reply> {
    if let Some(browser) = &gate.browser {
        gate.hub.restarts.check(origin, &gate.asker.client, browser, request)?;
    }
    // Resolved once: the person may switch tabs while they are being asked.
    let tab = within(request.timeout(), target::resolve(&gate, origin, request)).await?;
    let id = tab.as_ref().and_then(Target::id);
    record.note(|row| row.tab_id = id);
    let call = guarded(origin, request, record, gate.clone(), tab);
    // A receipt has only sctl's own words, which a short username could be part of.
    if vault::gives_receipt(request) { call.await } else { gate.hub.vault.veil(&gate.asker.browser, id, call).await }
}

/// Asks the person as often as the guard wants.
async fn guarded(
    origin: &Origin<'_>,
    request: &Request,
    record: &Record<'_>,
    gate: Arc<CallGate>,
    tab: Option<Target>,
) -> Result<Reply> {
    let limit = request.timeout();
    let owner = &origin.owner(&gate.asker.client, request.common.agent_id.as_deref())?;
    let mut answered = false;
    loop {
        let reach = within(limit, Reach::check(&gate, owner, request, tab.as_ref().and_then(Target::id))).await?;
        vault::admit(&gate, owner, request, tab.as_ref().and_then(Target::id)).await?;
        let wants = within(limit, wants::before_running(&gate, request, tab.as_ref())).await?;
        record.locate(&wants);
        let question = match gate.judge(&wants) {
            Verdict::Refuse(error) => return Err(error),
            Verdict::Ask(question) => *question,
            Verdict::Run(permit) => {
                record
                    .permit(if answered { permit.basis().max(Basis::Person) } else { permit.basis() }, &wants)
                    .await?;
                let _hold = reach.as_ref().map(Reach::hold).transpose()?;
                let job = Job { gate: &gate, origin, owner, request, record, tab: tab.as_ref(), _permit: permit };
                let run = handlers::run(&job);
                let result = if gate.browser.is_some() { within(limit + GRACE, run).await } else { run.await };
                // The page turned out to be somewhere that needs a question, and nothing was done to it.
                match (result, gate.take_question()) {
                    (Err(error), Some(question)) if error.code == Code::Blocked => question,
                    (result, _) => return result,
                }
            }
        };
        if question.topic.uninstalls().is_some() {
            // The click that answers also uninstalls.
            record.persist().await?;
        }
        gate.add_pass(ask(&gate, origin, question).await?);
        answered = true;
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| {
        Code::Timeout.error(format!(
            "the browser did not answer within {} ms; it may be busy, or waiting for the person",
            limit.as_millis()
        ))
    };
    timeout(limit, work).await.map_err(late)?
}
