use std::{
    env, io,
    path::{Path, PathBuf},
};

use clap::{Parser, builder::TypedValueParser};
use sctl_store::DataDir;
use sctl_wire::ListenAddress;
use tracing::Level;

/// The sctl tray app, which lets AI agents work in your browser with you in charge
#[derive(Debug, Parser)]
#[command(name = "sctl-app", version)]
pub struct Options {
    /// Where sctl keeps its data [default: $SCTL_DATA_DIR, else the user's configuration folder]
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Where browsers and clients reach sctl
    #[arg(long, value_name = "HOST:PORT", default_value_t)]
    pub listen_address: ListenAddress,
    /// Permit a listen address beyond loopback; traffic is not encrypted
    #[arg(long)]
    pub allow_remote: bool,
    /// How much goes to the log
    #[arg(long, value_name = "LEVEL", default_value = "info", value_parser = level())]
    pub log_level: Level,
    /// Start in the tray with no window, as at login
    #[arg(long)]
    pub background: bool,
}

fn level() -> impl TypedValueParser<Value = Level> {
    clap::builder::PossibleValuesParser::new(["debug", "info", "warn", "error"]).try_map(|name| name.parse::<Level>())
}

impl Options {
    /// The command that starts this same app at login, where the environment and working directory differ.
    pub fn login_command(&self, data_dir: &DataDir) -> io::Result<Vec<String>> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut command = vec![text(&env::current_exe()?), "--background".into()];
        if !data_dir.is_default() {
            command.extend(["--data-dir".into(), text(data_dir.path())]);
        }
        if self.listen_address != ListenAddress::default() {
            command.extend(["--listen-address".into(), self.listen_address.to_string()]);
        }
        if self.allow_remote {
            command.push("--allow-remote".into());
        }
        if self.log_level != Level::INFO {
            command.extend(["--log-level".into(), self.log_level.as_str().to_lowercase()]);
        }
        Ok(command)
    }
}
