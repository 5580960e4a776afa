//! The server's clients. Each has its own way to the pipeline, and so its own default tab and managed browser.

use std::sync::Arc;

use parking_lot::Mutex;
use sctl_api::{Call, Caller, Operation, Progress, Reply, Result, ToolSet};
use serde_json::Value;
use tokio::sync::SetOnce;

use crate::{McpFlags, confirm::Confirmations, tasks::Tasks};

/// Clients without a session never say that they have left, so the one that has been away longest makes room.
const MAX_SESSIONLESS: usize = 64;

/// Gives a client, of this label, its way to the pipeline.
pub type Connect = Box<dyn Fn(&str) -> Arc<dyn Caller> + Send + Sync>;

/// What all clients of one process share.
pub struct Host {
    connect: Connect,
    name: Option<String>,
    pub(crate) sets: Vec<ToolSet>,
    /// What this process was told of managed browsers' windows. The daemon's environment is another.
    pub(crate) headed: Option<bool>,
    pub(crate) standalone: bool,
    pub(crate) http: bool,
    pub(crate) confirmations: Confirmations,
    /// Set when stdin has closed.
    pub(crate) client_gone: Arc<SetOnce<()>>,
    /// The most recent last.
    sessionless: Mutex<Vec<Arc<Visit>>>,
}

pub(crate) struct Visit {
    pub label: String,
    pub tasks: Tasks,
    caller: Arc<dyn Caller>,
}

impl Host {
    pub fn new(flags: McpFlags, standalone: bool, connect: Connect) -> Self {
        let from_environment = std::env::var("SCTL_HEADED").is_ok_and(|value| value.trim() == "0").then_some(false);
        Self {
            connect,
            name: flags.name,
            sets: flags.tools,
            headed: flags.headed.then_some(true).or(from_environment),
            standalone,
            http: flags.http,
            confirmations: Confirmations::default(),
            client_gone: Arc::default(),
            sessionless: Mutex::default(),
        }
    }

    /// A client with a connection or a session of its own, and the name that it gives.
    pub(crate) fn admit(&self, given: Option<String>) -> Arc<Visit> {
        let label = self.label(given);
        Arc::new(Visit { caller: (self.connect)(&label), tasks: Tasks::default(), label })
    }

    /// A client that only its name tells from others.
    pub(crate) fn recognize(&self, given: Option<String>) -> Arc<Visit> {
        let label = self.label(given);
        let mut known = self.sessionless.lock();
        let visit = match known.iter().position(|visit| visit.label == label) {
            Some(index) => known.remove(index),
            None => self.admit(Some(label)),
        };
        if known.len() == MAX_SESSIONLESS {
            known.remove(0);
        }
        known.push(visit.clone());
        visit
    }

    fn label(&self, given: Option<String>) -> String {
        self.name.clone().or(given.filter(|name| !name.trim().is_empty())).unwrap_or_else(|| "mcp-client".into())
    }
}

impl Visit {
    /// It does not keep the visit, so a task that runs it ends when the client leaves.
    pub fn call(
        &self,
        operation: &str,
        arguments: Value,
        progress: Progress,
    ) -> impl Future<Output = Result<Reply>> + Send + use<> {
        let (caller, call) =
            (self.caller.clone(), Call { operation: operation.into(), arguments, client: self.label.clone() });
        async move { caller.call(call, progress).await }
    }

    /// Makes a call that has no arguments and never waits for the person.
    pub async fn read<O: Operation>(&self) -> Result<O::Output> {
        self.call(O::SPEC.name, Value::Null, Arc::new(|_| {})).await?.output()
    }
}
