//! The `sctl` command line: thin fronts for the catalogue's operations, and the daemon without a desktop.

mod commands;
mod failure;
mod output;
mod parsers;
#[cfg(test)]
mod reference;
mod session;
mod signals;
mod table;
mod time;
mod view;

use std::process::ExitCode;

use clap::Parser;
use sctl_mcp::GlobalFlags;

/// Lets AI agents and scripts work in your own browser, with you in charge.
#[derive(Parser)]
#[command(name = "sctl", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    global: GlobalFlags,
    /// How to print results
    #[arg(short, long, global = true, value_name = "FORMAT", default_value = "table", help_heading = "Global options")]
    output: output::Format,
}

const AFTER_HELP: &str = "Exit status: 0 success; 1 denied by the person; 2 expired, detached or interrupted; 3 \
anything else. compile and run give 1 for every failure.\nNot working? Run `sctl doctor`.";

fn main() -> ExitCode {
    let Arguments { command, global, output } = Arguments::try_parse().unwrap_or_else(|error| {
        commands::replay::exit_on_misuse::<Arguments>(&error);
        sctl_mcp::parse_arguments()
    });
    command.run(&global, output).map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
