mod exchange;
mod install;

use std::time::Duration;

use futures_util::future::try_join_all;
use sctl_api::{
    Code, Effect, Error, Interface, Operation, Result,
    ops::{
        browsers::Forgotten,
        scripts::{
            Fields, ScriptCatListing, ScriptCatsForget, ScriptCatsList, ScriptsDelete, ScriptsEdit, ScriptsInstall,
            ScriptsList, ScriptsLogs, ScriptsMetadata, ScriptsRun, ScriptsSource, ScriptsSourceGrep, ScriptsToggle,
            Uuid,
        },
    },
};
use sctl_scriptcat::Nature;
use serde_json::Value;

use self::exchange::{ANSWER_TIME, Exchange, to_json};
use super::{Handler, Job, Run, handler};

/// The most source that a model gets without naming lines.
const MODEL_SOURCE_BYTES: u32 = 64 * 1024;
const DEFAULT_RUN_MS: u32 = 60_000;

pub fn handlers() -> Vec<Handler> {
    vec![
        handler::<ScriptsList>(),
        handler::<ScriptsMetadata>(),
        handler::<ScriptsSource>(),
        handler::<ScriptsSourceGrep>(),
        handler::<ScriptsInstall>(),
        handler::<ScriptsEdit>(),
        handler::<ScriptsToggle>(),
        handler::<ScriptsDelete>(),
        handler::<ScriptsRun>(),
        handler::<ScriptsLogs>(),
        handler::<ScriptCatsList>(),
        handler::<ScriptCatsForget>(),
    ]
}

impl Run for ScriptsList {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        let exchanges = Exchange::all(job)?;
        let mut lists = try_join_all(exchanges.iter().map(Exchange::scripts)).await?;
        for (exchange, scripts) in exchanges.iter().zip(&mut lists).filter(|_| exchanges.len() > 1) {
            let info = exchange.cat.info();
            let tag = info.id.map(|id| ("id".into(), id.into())).into_iter().chain([("name".into(), info.name.into())]);
            let tag = Value::Object(tag.collect());
            for script in scripts.iter_mut().filter_map(Value::as_object_mut) {
                script.insert("scriptcat".into(), tag.clone());
            }
        }
        Ok(Fields::from_iter([
            ("scripts".into(), lists.into_iter().flatten().collect()),
            ("contentTrust".into(), "untrusted-user-script-metadata".into()),
        ]))
    }
}

impl Run for ScriptsMetadata {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        Exchange::begin(job)?.send(self, Nature::Lookup, ANSWER_TIME).await
    }
}

impl Run for ScriptsSource {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        let mut input = to_json(self)?;
        if self.start_line.is_none() && job.origin.visitor.interface != Interface::Cli {
            input["maxBytes"] = MODEL_SOURCE_BYTES.into();
        }
        request::<Self>(job, "read", &self.uuid, input).await
    }
}

impl Run for ScriptsSourceGrep {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        request::<Self>(job, "search", &self.uuid, to_json(self)?).await
    }
}

impl Run for ScriptsEdit {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        let edited = request::<Self>(job, "edit", &self.uuid, to_json(self)?).await;
        edited.map_err(|error| explain(error, "that the edits leave the script's header whole"))
    }
}

impl Run for ScriptsToggle {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        request::<Self>(job, if self.enable { "turn on" } else { "turn off" }, &self.uuid, to_json(self)?).await
    }
}

impl Run for ScriptsDelete {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        request::<Self>(job, "delete", &self.uuid, to_json(self)?).await
    }
}

impl Run for ScriptsRun {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        let exchange = Exchange::begin(job)?;
        job.record.persist().await?;
        let limit = Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_RUN_MS).into()) + ANSWER_TIME;
        exchange.send(self, Nature::Once, limit).await
    }
}

impl Run for ScriptsLogs {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        Exchange::begin(job)?.send(self, Nature::Once, ANSWER_TIME).await
    }
}

impl Run for ScriptCatsList {
    async fn run(&self, job: &Job<'_>) -> Result<ScriptCatListing> {
        Ok(ScriptCatListing { scriptcats: job.hub().scriptcats.infos() })
    }
}

impl Run for ScriptCatsForget {
    async fn run(&self, job: &Job<'_>) -> Result<Forgotten> {
        let name = job.hub().forget_scriptcat(&self.scriptcat).await?;
        job.record.summarize(format!("Forgot the ScriptCat named {name}"));
        Ok(Forgotten { forgot: self.scriptcat.clone() })
    }
}

/// A request about one script, which ScriptCat may put to the person.
async fn request<O: Operation>(job: &Job<'_>, verb: &str, uuid: &Uuid, input: Value) -> Result<Fields> {
    let exchange = Exchange::begin(job)?;
    let asked = exchange.ask(async |waiting| {
        let _turn = match O::SPEC.effect {
            Effect::Reads => None,
            Effect::Adds | Effect::MayDestroy => Some(exchange.turn(&uuid.to_string()).await),
        };
        let wish = format!("{verb} {}", exchange.name(uuid).await?);
        exchange.request::<O>(waiting, &wish, input, Nature::Once).await
    });
    asked.await
}

/// ScriptCat gives no reason for a script that it cannot fetch or parse.
fn explain(error: Error, suspects: &str) -> Error {
    match error.code {
        Code::InternalError => error.code.error(format!("{}. Check {suspects}", error.message)),
        _ => error,
    }
}
