use std::path::PathBuf;

use clap::Args;
use sctl_api::ops::vault::Field;

use crate::parsers::text;

#[derive(Args)]
pub struct Compile {
    /// Flow files, folders of them, or names of saved flows
    #[arg(value_name = "FILE", required = true)]
    pub(super) paths: Vec<PathBuf>,
    /// Print a line of JSON for each flow, pass or fail
    #[arg(long)]
    pub(super) json: bool,
    /// Write those lines to this file, and a screenshot of each failure beside it
    #[arg(long, value_name = "PATH")]
    pub(super) report: Option<PathBuf>,
    /// Write JUnit XML to this file
    #[arg(long, value_name = "PATH")]
    pub(super) junit: Option<PathBuf>,
    /// Show the browser, even with SCTL_HEADED=0 (compile opens none)
    #[arg(long)]
    pub(super) headed: bool,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub(super) files: Compile,
    /// How many flows run at a time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    pub(super) jobs: u8,
    /// Run only the I-th of N shares of the flows, counted from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub(super) shard: Option<(usize, usize)>,
    /// Give one of the flow's vars a value
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    pub(super) vars: Vec<(String, String)>,
    /// Take a secret step's value from an environment variable
    #[arg(long = "secret-env", value_name = "LOGIN.FIELD=VARIABLE", value_parser = secret)]
    pub(super) secrets: Vec<((String, Field), String)>,
    /// Run in a new background tab of this paired browser, through the daemon
    #[arg(long, value_name = "NAME|ID-PREFIX", conflicts_with_all = ["cdp_url", "headed"], value_parser = text())]
    pub(super) browser: Option<String>,
    /// Attach to a running browser or a grid, and leave it running [default: SCTL_CDP_URL]
    #[arg(long, value_name = "URL", value_parser = text())]
    pub(super) cdp_url: Option<String>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or("give I/N with I from 1 to N, such as 2/4")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    parts.map(|(name, value)| (name.into(), value.into())).ok_or("give NAME=VALUE")
}

fn secret(text: &str) -> Result<((String, Field), String), &'static str> {
    let parse = || {
        let (key, variable) = text.rsplit_once('=').filter(|(_, variable)| !variable.is_empty())?;
        let (login, field) = key.rsplit_once('.')?;
        Some(((login.into(), serde_json::from_value(field.into()).ok()?), variable.into()))
    };
    parse().ok_or("give LOGIN.FIELD=VARIABLE, where FIELD is username, password or totp")
}
