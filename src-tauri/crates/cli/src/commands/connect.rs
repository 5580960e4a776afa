use std::time::{Duration, Instant};

use clap::Args;
use sctl_api::ops::browsers as ops;
use sctl_wire::control::ConnectError;
use serde_json::Value;

use crate::{failure::Outcome, output, session::Session};

const DAEMON_START_TIME: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(25);

#[derive(Args)]
pub struct Connect {
    /// Show no code: pair the first browser that loaded the folder of `sctl browsers install`, and wait until it is
    /// online
    #[arg(long)]
    accept: bool,
}

impl Connect {
    pub fn run(self, session: &Session) -> Outcome {
        if self.accept {
            await_daemon(session);
            return session.run::<ops::ConnectAccept>(Value::Null, |browser| {
                output::line(format!("paired {} ({})", browser.name, browser.id))
            });
        }
        session.run::<ops::Connect>(Value::Null, |pairing| {
            output::lines([
                &format!("pairing code: {}", pairing.code),
                "Type it within 2 minutes. It works once.",
                "  sctl Browser: in its popup",
                &format!(
                    "  ScriptCat: in its options, under Tools, External Access, with the address ws://{}",
                    session.address.local()
                ),
                "Do not share it with anyone, or with an AI model.",
            ])
        })
    }
}

/// Scripts run this right after `sctl serve &`.
fn await_daemon(session: &Session) {
    let deadline = Instant::now() + DAEMON_START_TIME;
    while matches!(session.connect(), Err(ConnectError::NotRunning(_))) && Instant::now() < deadline {
        std::thread::sleep(RETRY);
    }
}
