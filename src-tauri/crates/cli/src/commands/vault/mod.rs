//! `sctl vault`: carries one request from a credential broker to the daemon, and prints one receipt.

mod identity;

use std::{
    io::{self, Read, Write},
    sync::{Arc, mpsc},
    time::Duration,
};

use clap::Args;
use sctl_api::{
    Call, Caller, Code, Error, Interface, Operation, Reply,
    ops::{
        lifecycle::{DaemonStatus, Status},
        vault::{
            Reason, Receipt,
            request::{Kind, Request},
        },
    },
};
use sctl_mcp::GlobalFlags;
use sctl_wire::control::{Client, ConnectError};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::{failure::Outcome, session::LABEL};

const MAX_REQUEST_BYTES: usize = 32 * 1024;
const MAX_RECEIPT_BYTES: usize = 8192;
const STDIN_TIME: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Vault {
    /// Clear the marker of a sign-in tab that has been closed
    #[arg(long)]
    recover: bool,
}

impl Vault {
    pub fn run(self, global: &GlobalFlags) -> Outcome {
        let Some(input) = read_stdin() else { std::process::exit(1) };
        let now = jiff::Timestamp::now().as_millisecond() as f64 / 1000.0;
        let request = input.ok().filter(|input| input.len() <= MAX_REQUEST_BYTES);
        let receipt = match request.and_then(|input| Request::parse(&input, self.recover, now)) {
            Some(request) => deliver(global, request).unwrap_or_else(Receipt::failed),
            None => Receipt::failed(Reason::InvalidRequest),
        };
        let _gone = writeln!(io::stdout(), "{}", serde_json::to_string(&receipt).map_err(Error::internal)?);
        Ok(())
    }
}

/// None if it does not end in time.
fn read_stdin() -> Option<io::Result<Vec<u8>>> {
    let (done, read) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = Vec::new();
        done.send(io::stdin().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut input).map(|_| input))
    });
    read.recv_timeout(STDIN_TIME).ok()
}

/// An error says why the request was not sent.
fn deliver(global: &GlobalFlags, request: Request) -> Result<Receipt, Reason> {
    let token_file = global.data_dir().map_err(|_| Reason::AdapterUnavailable)?.token_file();
    let client = Client::new(global.listen_address.clone(), token_file, Interface::Cli);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|_| Reason::AdapterUnavailable)?.block_on(async {
        let deadline = Instant::now() + request.patience;
        if request.kind != Kind::Recovery {
            timeout_at(deadline, vet(global, &client)).await.map_err(|_| Reason::AdapterTimeout)??;
        }
        client.connect(LABEL).await.map_err(|_| Reason::AdapterUnavailable)?;
        let answer = timeout_at(deadline, call(&client, request.operation, request.arguments)).await;
        let uncertain = |reason| match request.kind {
            Kind::Recovery => Receipt::failed(reason),
            kind => Receipt::indeterminate(reason, kind == Kind::Form),
        };
        Ok(match answer {
            Err(_) => uncertain(Reason::AdapterTimeout),
            Ok(Ok(reply)) if reply.size() > MAX_RECEIPT_BYTES => uncertain(Reason::AdapterResponseInvalid),
            Ok(Ok(reply)) => reply.output().unwrap_or_else(|_| uncertain(Reason::AdapterUnavailable)),
            Ok(Err(error)) => interpret(error.code, request.kind).map_or_else(uncertain, Receipt::failed),
        })
    })
}

/// Whether a secret may be sent to whatever listens at the address.
async fn vet(global: &GlobalFlags, client: &Client) -> Result<(), Reason> {
    match identity::is_trusted(&global.listen_address) {
        Some(true) => {}
        None if matches!(client.connect(LABEL).await, Err(ConnectError::NotRunning(_))) => {
            return Err(Reason::AdapterUnavailable);
        }
        Some(false) | None => return Err(Reason::DaemonUntrusted),
    }
    // A pause can also cut a running entry short, so `PAUSED` would not tell whether it began.
    let status = call(client, Status::SPEC.name, Value::Null).await.and_then(|reply| reply.output::<DaemonStatus>());
    if status.map_err(|_| Reason::AdapterUnavailable)?.paused { Err(Reason::DaemonRefused) } else { Ok(()) }
}

async fn call(client: &Client, operation: &str, arguments: Value) -> Result<Reply, Error> {
    client.call(Call { operation: operation.into(), arguments, client: LABEL.into() }, Arc::new(|_| {})).await
}

/// `Ok` for the errors that the daemon gives only before any input.
fn interpret(code: Code, kind: Kind) -> Result<Reason, Reason> {
    match code {
        Code::DaemonUnreachable => Err(Reason::AdapterDisconnected),
        Code::Paused | Code::Timeout | Code::InternalError => Err(match kind {
            Kind::Form => Reason::EntryOutcomeUncertain,
            Kind::Field => Reason::FillOutcomeUncertain,
            Kind::Recovery => Reason::RecoveryUnverified,
        }),
        Code::NoBrowserConnected | Code::BrowserOffline | Code::BrowserNotFound | Code::BrowserAmbiguous => {
            Ok(Reason::BrowserUnavailable)
        }
        Code::EndpointConnected => Ok(Reason::CaptureOrActionActive),
        Code::NotFound => Ok(Reason::TabNotFound),
        Code::Claimed => Ok(Reason::TabNotOwned),
        Code::TabTainted => Ok(Reason::TabTainted),
        _ => Ok(Reason::DaemonRefused),
    }
}
