//! The MCP server: the catalogue's tools, served over any [`sctl_api::Caller`].

mod calling;
mod confirm;
mod flags;
mod gateway;
mod http;
mod mend;
mod presence;
mod refusal;
mod resources;
mod server;
mod stdio;
mod tasks;
mod tools;
mod visit;

use std::{io, sync::Arc};

pub use flags::{FAILURE, GlobalFlags, LogLevel, McpFlags, note, parse_arguments, parse_tool_set};
use rmcp::service::ServerInitializeError;
use sctl_api::Interface;
use sctl_store::DataDir;
use sctl_wire::control::Client;
pub use visit::{Connect, Host};

/// Serves clients through the daemon.
pub fn run(global: &GlobalFlags, flags: McpFlags) -> io::Result<()> {
    sctl_wire::release_large_blocks();
    let data_dir = global.data_dir()?;
    let (address, token_file, level, http) =
        (global.listen_address.clone(), data_dir.token_file(), global.log_level, flags.http);
    let connect: Connect = Box::new(move |label| {
        let client = Client::new(address.clone(), token_file.clone(), Interface::Mcp);
        if http {
            return Arc::new(client.for_another_agent());
        }
        let client = Arc::new(client);
        tokio::spawn(presence::keep(client.clone(), label.into(), level));
        client
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(serve(Host::new(flags, false, connect), &data_dir));
    // A blocking read of stdin cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served
}

/// On stdio, it returns once stdin has closed. On HTTP, it returns only if it cannot start.
pub async fn serve(host: Host, data_dir: &DataDir) -> io::Result<()> {
    if host.http {
        return http::serve(Arc::new(host), data_dir).await;
    }
    let (transport, written) = stdio::open(host.client_gone.clone());
    let served = match rmcp::serve_server(server::Server::new(Arc::new(host)), transport).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    };
    // A client that has stopped reading has left, which is no failure.
    let _ = written.await;
    served
}
