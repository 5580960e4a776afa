use clap::{Args, Subcommand};
use sctl_api::ops::debug::CdpSend;
use serde_json::{Map, Value, json};

use super::on_tab::TabFlags;
use crate::{failure::Outcome, output::Format, session::Session};

#[derive(Args)]
pub struct Cdp {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Send one DevTools Protocol command to the tab's top-level page, and print its result as JSON
    ///
    /// No events come back, and undoing a command is up to you. After Fetch.enable every request of the tab hangs,
    /// until Fetch.disable. After Debugger.enable and Debugger.pause the page is frozen, until Debugger.resume. Later
    /// page commands see lasting settings, such as Emulation.setDeviceMetricsOverride or Network.setExtraHTTPHeaders,
    /// until you set them back. `sctl page detach` ends all of these.
    Send {
        /// Such as Page.getLayoutMetrics
        #[arg(value_name = "Domain.method")]
        method: String,
        /// The command's parameters, as a JSON object
        #[arg(long, value_name = "JSON", value_parser = object)]
        params: Option<Map<String, Value>>,
        #[command(flatten)]
        tab: TabFlags,
    },
}

impl Cdp {
    pub fn run(self, session: &Session) -> Outcome {
        let Verb::Send { method, params, tab } = self.verb;
        let reply = tab.on(session).call::<CdpSend>(json!({"method": method, "params": params}))?;
        Format::Json.show(&reply.output::<serde_json::Value>()?, || Ok(()))
    }
}

fn object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|cause| format!("give a JSON object, such as '{{\"depth\": 1}}' ({cause})"))
}
