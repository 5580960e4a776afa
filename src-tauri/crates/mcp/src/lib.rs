//! The MCP server: the catalogue's tools, served over any [`sctl_api::Caller`].

mod flags;
mod gateway;
mod mend;
mod presence;
mod server;
mod stdio;
mod tools;

use std::{io, sync::Arc};

pub use flags::{FAILURE, GlobalFlags, LogLevel, McpFlags, note, parse_arguments, parse_tool_set};
use sctl_api::Interface;
use sctl_wire::control::Client;
pub use server::Server;

/// Serves the client on stdio until it closes stdin.
pub fn run(global: &GlobalFlags, flags: McpFlags) -> io::Result<()> {
    sctl_wire::release_large_blocks();
    let client = Arc::new(Client::new(global.listen_address.clone(), global.data_dir()?.token_file(), Interface::Mcp));
    let server = Server::new(client.clone(), flags.name, flags.tools);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.spawn(presence::keep(client, server.label(), global.log_level));
    let served = runtime.block_on(server.serve_stdio());
    // A blocking read of stdin cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served
}
