//! The one way that a call takes: decode, find the browser and the tab, guard, record the intent, run, check the
//! site reached, reply and audit.

mod ask;
mod gate;
mod job;
mod merge;
pub mod never;
mod record;
mod target;
mod wants;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::{FutureExt, future::join_all};
use sctl_api::{
    Call, Code, Error, MAX_RESULT_BYTES, Need, Reply, Request, Result, Scope, catalogue, ops::scripts::ScriptsSource,
    state::Owner,
};
use sctl_guard::{Basis, Verdict};
use sctl_wire::control::{CurrentTab, FromDaemon, Visitor};
use serde_json::json;
use tokio::{sync::mpsc, time::timeout};

pub use self::{ask::ask, ask::ask_where, gate::CallGate, job::Job, target::Target};
use self::{merge::merge, record::Record};
use crate::{
    claims::Reach,
    control,
    desk::{self, Chosen},
    handlers,
    hub::Hub,
    online::Online,
    vault,
};

/// The page engine keeps a call's deadline, and can say what it waited for. This one is behind it.
const GRACE: Duration = Duration::from_secs(5);

/// The connection that a call came by.
pub struct Origin<'a> {
    pub visitor: &'a Visitor,
    pub current: Vec<CurrentTab>,
    pub id: u64,
    pub outbox: &'a mpsc::UnboundedSender<FromDaemon>,
}

impl Origin<'_> {
    /// The agent behind a call that gave this `agentId`.
    pub fn owner(&self, client: &str, agent_id: Option<&str>) -> Result<Owner> {
        let Visitor { agent, session, .. } = self.visitor;
        let label = agent.label.as_deref().map_or_else(|| client.into(), control::label);
        Owner::new(agent_id.or(agent.id.as_deref()).unwrap_or(session), label, agent.process)
    }
}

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

async fn route(
    hub: &Arc<Hub>,
    origin: &Origin<'_>,
    client: &str,
    request: &Request,
    record: &Record<'_>,
) -> Result<Reply> {
    let on = |browser: Option<Arc<Online>>| {
        let gate = CallGate::new(hub.clone(), browser, client, request);
        async move { veiled(origin, request, record, Arc::new(gate)).await }
    };
    if request.needs() == [Need::Local] {
        return on(None).await;
    }
    let _working = hub.presence.work();
    hub.lifecycle.admit()?;
    hub.vault.check_gate()?;
    hub.store.check_audit().await?;
    let work = async {
        if matches!(request.spec.scope, Scope::Daemon | Scope::ScriptCat) {
            return on(None).await;
        }
        if request.common.browser.is_none()
            && let Some(Chosen { online, relaunched }) = hub.desk.default_of(hub, origin).await?
        {
            record.note(|row| row.browser = Some(hub.browsers.name_of(&online.id)));
            let result = on(Some(online)).await;
            return if relaunched { desk::tell_of_relaunch(result) } else { result };
        }
        let browsers = hub.browsers.select(request.common.browser.as_deref(), request.merges())?;
        if let [browser] = &browsers[..] {
            record.note(|row| row.browser = Some(hub.browsers.name_of(&browser.id)));
            return tokio::select! {
                biased;
                taken = hub.endpoints.until_taken(&browser.id), if matches!(request.spec.scope, Scope::Tab { .. }) => Err(taken),
                result = on(Some(browser.clone())) => result,
            };
        }
        let results = join_all(browsers.iter().map(|browser| on(Some(browser.clone())))).await;
        let tags = browsers.iter().map(|browser| json!({"id": browser.id, "name": hub.browsers.name_of(&browser.id)}));
        merge(tags.zip(results))
    };
    tokio::select! {
        biased;
        () = hub.trust.until_paused() => Err(sctl_guard::paused()),
        result = work => result,
    }
}

/// Runs a call on one browser, or on the daemon, and keeps filled secrets out of its result.
async fn veiled(origin: &Origin<'_>, request: &Request, record: &Record<'_>, gate: Arc<CallGate>) -> Result<Reply> {
    // Resolved once: the person may switch tabs while they are being asked.
    let tab = within(request.timeout(), target::resolve(&gate, origin, request)).await?;
    let id = tab.as_ref().and_then(Target::id);
    record.note(|row| row.tab_id = id);
    gate.hub.vault.veil(&gate.asker.browser, id, guarded(origin, request, record, gate.clone(), tab)).await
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

fn too_large(reply: &Reply, size: usize) -> Error {
    let remedy = match reply.image {
        Some(_) => "ask for jpeg, a lower quality, or the viewport only",
        None => "ask for a part of it",
    };
    Code::PayloadTooLarge.error(format!("the result has {size} bytes, and the limit is 4 MiB; {remedy}"))
}
