//! Stays connected between calls, so that the app can show which clients are there.

use std::{sync::Arc, time::Duration};

use sctl_wire::control::Client;

use crate::{LogLevel, note};

/// Nothing announces that a daemon has started. No call waits for this: a call connects by itself.
const RETRY: Duration = Duration::from_secs(2);

pub async fn keep(client: Arc<Client>, label: String, level: LogLevel) {
    let mut attempts = tokio::time::interval(RETRY);
    attempts.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut reported = None;
    loop {
        attempts.tick().await;
        match client.connect(&label).await {
            Ok(()) => {
                if reported.take().is_some() && level <= LogLevel::Info {
                    note("sctl-mcp: connected to the daemon");
                }
                client.closed().await;
            }
            Err(error) => {
                let trouble = error.to_string();
                if reported.as_ref() != Some(&trouble) && level <= LogLevel::Warn {
                    note(format_args!("sctl-mcp: {trouble}"));
                }
                reported = Some(trouble);
            }
        }
    }
}
