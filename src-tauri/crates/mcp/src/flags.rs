//! The command line that `sctl-mcp` and `sctl` share.

use std::{
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
};

use clap::{Args, Parser, ValueEnum, builder::NonEmptyStringValueParser};
use sctl_api::ToolSet;
use sctl_store::DataDir;
use sctl_wire::ListenAddress;
use serde::{
    Deserialize,
    de::{IntoDeserializer, value},
};

/// The exit status of a usage error, and of every failure that has none of its own.
pub const FAILURE: u8 = 3;

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalFlags {
    /// The daemon's data directory [default: SCTL_DATA_DIR, else the platform's]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Where the daemon listens
    #[arg(long, global = true, value_name = "HOST:PORT", default_value_t)]
    pub listen_address: ListenAddress,
    /// The least important messages to log
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info")]
    pub log_level: LogLevel,
}

impl GlobalFlags {
    pub fn data_dir(&self) -> io::Result<DataDir> {
        DataDir::resolve(self.data_dir.clone())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum LogLevel {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Args)]
pub struct McpFlags {
    /// The client's name in prompts, grants and the audit log [default: the name it gives]
    #[arg(long, value_name = "LABEL", value_parser = NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    /// The tool sets to list, comma-separated: compact, scripts, data, debug, cdp, flows, desk, all
    #[arg(long, value_name = "SETS", value_delimiter = ',', value_parser = parse_tool_set, default_value = "all")]
    pub tools: Vec<ToolSet>,
    /// Show a managed browser's window, even with SCTL_HEADED=0
    #[arg(long)]
    pub headed: bool,
    /// Serve Streamable HTTP on 127.0.0.1, port 3333 or PORT, instead of stdio
    #[arg(long)]
    pub http: bool,
}

pub fn parse_tool_set(name: &str) -> Result<ToolSet, String> {
    ToolSet::deserialize(name.trim().into_deserializer())
        .map_err(|error: value::Error| error.to_string().replacen("variant", "tool set", 1))
}

/// Like [`Parser::parse`], whose exit status of 2 for a usage error means something else here.
pub fn parse_arguments<P: Parser>() -> P {
    P::try_parse().unwrap_or_else(|error| {
        let _ = error.print();
        std::process::exit(if error.use_stderr() { FAILURE.into() } else { 0 })
    })
}

/// Writes a line to stderr. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}
