//! One run of a command: where the daemon is, and how results are to be shown.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use sctl_api::{Call, Caller, Code, Effect, Interface, Operation, Progress, Reply, text};
use sctl_mcp::{GlobalFlags, note};
use sctl_store::DataDir;
use sctl_wire::{
    ListenAddress,
    control::{Client, ConnectError},
};
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::runtime::Runtime;

use crate::{
    failure::{Failure, Outcome},
    output::Format,
    signals,
};

pub const LABEL: &str = "sctl-cli";

pub struct Session {
    pub format: Format,
    pub data_dir: DataDir,
    pub address: ListenAddress,
    client: Client,
    /// Whether a call that changes something has been sent.
    acted: Arc<AtomicBool>,
    runtime: Runtime,
}

impl Session {
    pub fn new(global: &GlobalFlags, format: Format) -> Outcome<Self> {
        let (data_dir, address) = (global.data_dir()?, global.listen_address.clone());
        // A worker thread, so that Ctrl-C is heard while this one is blocked on stdout or a file.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let acted = Arc::new(AtomicBool::new(false));
        let interrupt = runtime.block_on(async { signals::interrupt() })?;
        runtime.spawn(exit_on(interrupt, acted.clone()));
        let client = Client::new(address.clone(), data_dir.token_file(), Interface::Cli);
        Ok(Self { format, data_dir, address, client, acted, runtime })
    }

    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }

    pub fn connect(&self) -> Result<(), ConnectError> {
        self.block_on(self.client.connect(LABEL))
    }

    pub fn hang_up(&self) {
        self.block_on(self.client.hang_up());
    }

    /// Null arguments count as absent.
    pub fn call<O: Operation>(&self, arguments: Value) -> Outcome<Reply> {
        self.acted.fetch_or(O::SPEC.effect != Effect::Reads, Ordering::Relaxed);
        let untargeted = arguments["browser"].is_null();
        let call = Call { operation: O::SPEC.name.into(), arguments, client: LABEL.into() };
        let progress: Progress = Arc::new(|notice| {
            if !notice.is_empty() {
                note(text::printable(notice))
            }
        });
        self.block_on(self.client.call(call, progress)).map_err(|error| {
            let hint = match error.code {
                Code::BrowserAmbiguous if untargeted => Some("choose one with --browser <name>, or set SCTL_BROWSER"),
                Code::ScriptcatAmbiguous => Some("choose one with --scriptcat <name>, or set SCTL_SCRIPTCAT"),
                Code::ConfirmationRequired => Some("on the command line, that is --yes"),
                Code::DialogOpen => Some("on the command line, that is `sctl page dialog accept` or `dismiss`"),
                Code::Claimed if error.message.contains("steal") => Some("on the command line, that is --steal"),
                _ => None,
            };
            Failure::Call(error, hint)
        })
    }

    /// Makes a call, and prints its whole result as JSON or else what `describe` makes of it.
    pub fn run<O: Operation>(&self, arguments: Value, describe: impl FnOnce(O::Output) -> Outcome) -> Outcome {
        let reply = self.call::<O>(arguments)?;
        self.format.show(&reply.output::<Value>()?, || describe(reply.output()?))
    }
}

/// One call's arguments, from two sets of them.
pub fn joined(first: impl Serialize, second: impl Serialize) -> Outcome<Value> {
    let mut arguments = Map::new();
    for part in [serde_json::to_value(first), serde_json::to_value(second)] {
        if let Value::Object(fields) = part.map_err(sctl_api::Error::internal)? {
            arguments.extend(fields);
        }
    }
    Ok(arguments.into())
}

/// Exiting closes the connection, which voids a request that awaits approval.
async fn exit_on(interrupt: impl Future, acted: Arc<AtomicBool>) {
    interrupt.await;
    note(if acted.load(Ordering::Relaxed) {
        "error: interrupted; a request that awaited approval is void, and anything else may already have happened"
    } else {
        "error: interrupted"
    });
    std::process::exit(Code::OperationExpired.exit_status().into());
}
