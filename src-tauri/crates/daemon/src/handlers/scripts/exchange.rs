//! One call's dealings with one ScriptCat: its deadline, its audit row, and telling the person where to look.

use std::time::Duration;

use sctl_api::{
    Code, Effect, Error, Operation, Result,
    ops::scripts::{Fields, ScriptsList, ScriptsMetadata, Uuid},
    text,
};
use sctl_scriptcat::{Nature, Request, approval_time};
use sctl_store::LEGACY_SCRIPTCAT;
use sctl_wire::control::FromDaemon;
use serde::Serialize;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use crate::{
    pipeline::Job,
    scriptcat::{ScriptCat, Waiting},
};

pub const ANSWER_TIME: Duration = Duration::from_secs(30);
/// ScriptCat does not say whether it asks. Where it does not, it has answered by then, and nobody is disturbed.
const UNASKED_TIME: Duration = Duration::from_millis(400);

pub struct Exchange<'a> {
    pub job: &'a Job<'a>,
    pub cat: ScriptCat,
}

impl<'a> Exchange<'a> {
    /// One, unless the operation merges.
    pub fn all(job: &'a Job<'a>) -> Result<Vec<Self>> {
        if job.hub().desk.is_standalone() {
            return Err(Code::Unsupported
                .error("ScriptCat connects to the sctl app or `sctl serve`; use sctl without --standalone"));
        }
        let cats = job.hub().scriptcats.select(job.request.common.scriptcat.as_deref(), job.request.merges())?;
        if let [cat] = &cats[..] {
            job.record.note(|row| row.browser = Some(cat.paired.name.clone()));
        }
        Ok(cats.into_iter().map(|cat| Self { job, cat }).collect())
    }

    pub fn begin(job: &'a Job<'a>) -> Result<Self> {
        Ok(Self::all(job)?.remove(0))
    }

    /// A call that asks nobody.
    pub async fn send<O: Operation + Serialize>(&self, input: &O, nature: Nature, limit: Duration) -> Result<Fields> {
        let late = |_| {
            let seconds = limit.as_secs();
            Code::Timeout.error(format!("ScriptCat did not answer within {seconds} s; its browser may be busy"))
        };
        timeout(limit, self.call::<O>(to_json(input)?, nature, None)).await.map_err(late)?
    }

    pub async fn scripts(&self) -> Result<Vec<Value>> {
        match self.send(&ScriptsList {}, Nature::Lookup, ANSWER_TIME).await?.remove("scripts") {
            Some(Value::Array(scripts)) => Ok(scripts),
            _ => Err(Error::internal("ScriptCat's list could not be read; update sctl and ScriptCat")),
        }
    }

    /// The script as a sentence names it. People know no script by its uuid, least of all a deleted one.
    pub async fn name(&self, uuid: &Uuid) -> Result<String> {
        let script = self.send(&ScriptsMetadata { uuid: uuid.clone() }, Nature::Lookup, ANSWER_TIME).await?;
        Ok(named(script.get("name").and_then(Value::as_str).unwrap_or_default()))
    }

    /// Runs `work`, which may wait for the person, under the time that they have.
    pub async fn ask(&self, work: impl AsyncFnOnce(&Waiting<'_>) -> Result<Fields>) -> Result<Fields> {
        let waiting = Waiting::join(self.job.hub(), &self.cat)?;
        let result = timeout(approval_time(), work(&waiting)).await.map_err(|_| {
            Code::OperationExpired.error(
                "the person did not answer in ScriptCat in time, so nothing was done. Ask them to look, and try again",
            )
        })??;
        self.job.record.note(|row| row.decision = Some("allowed in ScriptCat".into()));
        Ok(result)
    }

    /// Waits for earlier changes under the same key.
    pub async fn turn(&self, key: &str) -> impl Send + use<> {
        let turn = self.cat.peer.turn(key);
        let tell = async {
            sleep(UNASKED_TIME).await;
            self.tell_caller("Waiting for the person to answer an earlier request, in ScriptCat".into());
            std::future::pending().await
        };
        tokio::select! {
            turn = turn => turn,
            never = tell => never,
        }
    }

    /// Sends a request that ScriptCat may put to the person. `wish` completes "The client wants to …".
    pub async fn request<O: Operation>(
        &self,
        waiting: &Waiting<'_>,
        wish: &str,
        input: Value,
        nature: Nature,
    ) -> Result<Fields> {
        let (job, name) = (self.job, &self.cat.paired.name);
        let summary = wish[..1].to_uppercase() + &wish[1..];
        job.record.summarize(summary.clone());
        let which = if name == LEGACY_SCRIPTCAT { String::new() } else { format!(" ({name})") };
        let place = format!("the tab that ScriptCat{which} opens in its browser");
        let notice = format!("Waiting for the person to let this client {wish}, in {place}");
        let changes = O::SPEC.effect != Effect::Reads;
        if changes {
            job.record.persist().await?;
            self.tell_caller(notice.clone());
        }
        let tell = async {
            sleep(UNASKED_TIME).await;
            if !changes {
                self.tell_caller(notice);
            }
            let sentence = format!("“{}” wants to {wish}", job.client());
            waiting.show(sentence.clone());
            if let Some(person) = &job.hub().person {
                person.notify("ScriptCat is waiting for you", format!("{sentence}. Answer in {place}.")).await;
            }
            std::future::pending().await
        };
        tokio::select! {
            result = self.call::<O>(input, nature, changes.then_some(summary)) => result,
            never = tell => never,
        }
    }

    async fn call<O: Operation>(&self, input: Value, nature: Nature, change: Option<String>) -> Result<Fields> {
        let method = &O::SPEC.name.replace('_', ".");
        self.cat.peer.call(Request { method, client: self.job.client(), input, nature, change }).await
    }

    fn tell_caller(&self, message: String) {
        let origin = self.job.origin;
        let _ = origin.outbox.send(FromDaemon::Waiting { id: origin.id, message });
    }
}

pub fn named(name: &str) -> String {
    format!("the userscript “{}”", text::label(name, 60))
}

pub fn to_json(input: &impl Serialize) -> Result<Value> {
    serde_json::to_value(input).map_err(Error::internal)
}
