use clap::{Args, Subcommand};
use sctl_api::ops::{
    debug::CdpSend,
    endpoint::{CdpClose, CdpEndpoint, CdpStatus, EndpointClosed, EndpointReport},
};
use serde_json::{Map, Value, json};

use super::{browsers::BrowserFlag, on_tab::TabFlags};
use crate::{
    failure::Outcome,
    output::{self, Format},
    session::Session,
    time,
};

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
    /// Print the URLs through which a Playwright or Puppeteer script drives the browser, creating them if need be
    ///
    /// Treat them like a password: whoever has one controls every tab that no rule covers, signed in as you. One script
    /// connects at a time, and page and debug commands fail meanwhile. They expire after 60 minutes without a script.
    Endpoint(BrowserFlag),
    /// Show the endpoint, if there is one, and whether a script is connected
    Status(BrowserFlag),
    /// Revoke the endpoint's URLs, and drop its script. No tab is closed
    Close(BrowserFlag),
}

impl Cdp {
    pub fn run(self, session: &Session) -> Outcome {
        let on = |flag: BrowserFlag| json!({"browser": flag.browser});
        match self.verb {
            Verb::Send { method, params, tab } => {
                let reply = tab.on(session).call::<CdpSend>(json!({"method": method, "params": params}))?;
                Format::Json.show(&reply.output::<Value>()?, || Ok(()))
            }
            Verb::Endpoint(flag) => session.run::<CdpEndpoint>(on(flag), describe),
            Verb::Status(flag) => session.run::<CdpStatus>(on(flag), describe),
            Verb::Close(flag) => session.run::<CdpClose>(on(flag), |EndpointClosed { browser, closed }| {
                output::line(match closed {
                    true => format!("Closed the CDP endpoint of {}.", browser.name),
                    false => format!("{} has no CDP endpoint to close.", browser.name),
                })
            }),
        }
    }
}

fn describe(EndpointReport { browser, urls, connected_at, expires_at, .. }: EndpointReport) -> Outcome {
    let local = |at: String| at.parse().map_or(at, time::local);
    let (client, expiry) = match (connected_at, expires_at) {
        (Some(since), _) => (format!("connected since {}", local(since)), "not while a client is connected".into()),
        (None, Some(end)) => ("not connected".into(), format!("{}, unless a client connects", local(end))),
        (None, None) => {
            return output::line(format!("{} has no CDP endpoint; `sctl cdp endpoint` creates one.", browser.name));
        }
    };
    let mut rows = vec![("Browser:", browser.name)];
    rows.extend(match urls {
        Some(urls) => vec![("Playwright:", urls.http_url), ("Puppeteer:", urls.ws_url)],
        None => vec![("URLs:", "not granted to the command line; `sctl cdp endpoint` asks for them".into())],
    });
    rows.extend([("Client:", client), ("Expires:", expiry)]);
    output::lines(rows.iter().map(|(label, value)| format!("{label:<12}{value}")))
}

fn object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|cause| format!("give a JSON object, such as '{{\"depth\": 1}}' ({cause})"))
}
