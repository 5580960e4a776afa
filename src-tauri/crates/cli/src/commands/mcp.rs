use std::sync::Arc;

use clap::Args;
use sctl_daemon::{Core, Launch};
use sctl_mcp::{GlobalFlags, Host, McpFlags};

use crate::{
    failure::{Failure, Outcome},
    signals,
};

#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    server: McpFlags,
    /// Use a managed browser, with no app, daemon or pairing
    #[arg(long)]
    standalone: bool,
    /// With --standalone, attach to this running browser instead of launching one [default: SCTL_CDP_URL]
    #[arg(long, value_name = "URL", requires = "standalone")]
    cdp_url: Option<String>,
}

impl Mcp {
    pub fn run(self, global: &GlobalFlags) -> Outcome {
        if !self.standalone {
            return Ok(sctl_mcp::run(global, self.server)?);
        }
        let (data_dir, launch) = (global.data_dir()?, Launch::from_env(self.server.headed, self.cdp_url));
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(async {
            let (interrupt, terminate) = (signals::interrupt()?, signals::terminate()?);
            let core = Arc::new(Core::start(data_dir.clone(), launch).await.map_err(Failure::local)?);
            let guests = core.clone();
            let host = Host::new(self.server, true, Box::new(move |_| guests.guest()));
            let served = tokio::select! {
                served = sctl_mcp::serve(host, &data_dir) => served,
                _ = interrupt => Ok(()),
                _ = terminate => Ok(()),
            };
            core.stop().await;
            Ok(served?)
        });
        // A blocking read of stdin cannot be cancelled, and must not keep the process alive.
        runtime.shutdown_background();
        served
    }
}
