use clap::{Args, ValueEnum};
use sctl_api::state::Policy;
use sctl_daemon::{Config, Daemon};
use sctl_mcp::{GlobalFlags, LogLevel};
use tracing::Level;

use crate::{
    failure::{Failure, Outcome},
    signals,
};

#[derive(Args)]
pub struct Serve {
    /// When the person is asked [default: as last chosen in the app, else guarded]
    #[arg(long)]
    policy: Option<PolicyName>,
    /// Allow a --listen-address beyond loopback, although traffic is not encrypted
    #[arg(long)]
    allow_remote: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum PolicyName {
    /// Ask once for each client and site, and before anything personal
    Guarded,
    /// Ask only where a rule says so
    Open,
}

impl Serve {
    pub fn run(self, global: &GlobalFlags) -> Outcome {
        let data_dir = global.data_dir()?;
        let level = match global.log_level {
            LogLevel::Debug => Level::DEBUG,
            LogLevel::Info => Level::INFO,
            LogLevel::Warn => Level::WARN,
            LogLevel::Error => Level::ERROR,
        };
        sctl_daemon::init_logging(&data_dir, level);
        let policy = self.policy.map(|policy| match policy {
            PolicyName::Guarded => Policy::Guarded,
            PolicyName::Open => Policy::Open,
        });
        let address = global.listen_address.clone();
        let config = Config { data_dir, address, allow_remote: self.allow_remote, policy, person: None };
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(async {
            let (interrupt, terminate) = (signals::interrupt()?, signals::terminate()?);
            let daemon = Daemon::start(config).await.map_err(Failure::local)?;
            let console = daemon.console();
            let successor = tokio::select! {
                _ = interrupt => None,
                _ = terminate => None,
                successor = console.retired() => successor,
            };
            daemon.stop().await;
            Outcome::Ok(successor)
        });
        // A keychain that waits to be unlocked must not keep the process alive.
        runtime.shutdown_background();
        Ok(served?.map_or(Ok(()), |successor| successor.start(std::env::args_os().skip(1)))?)
    }
}
