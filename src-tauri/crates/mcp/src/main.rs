//! The sidecar: `sctl mcp` as a small program of its own.

use std::process::ExitCode;

use clap::Parser;
use sctl_mcp::{GlobalFlags, McpFlags};

/// The MCP server of sctl. An AI client starts it; it reaches the browser through the sctl app.
#[derive(Parser)]
#[command(name = "sctl-mcp", version)]
struct Arguments {
    #[command(flatten)]
    mcp: McpFlags,
    #[command(flatten)]
    global: GlobalFlags,
}

fn main() -> ExitCode {
    let arguments: Arguments = sctl_mcp::parse_arguments();
    match sctl_mcp::run(&arguments.global, arguments.mcp) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            sctl_mcp::note(format_args!("error: {error}"));
            ExitCode::from(sctl_mcp::FAILURE)
        }
    }
}
