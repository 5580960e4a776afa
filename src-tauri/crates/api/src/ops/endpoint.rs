//! The CDP endpoint, through which a Playwright or Puppeteer script drives a browser.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command;
use crate::{Effect, Entry, Need, Operation, Scope, Spec, ToolSet};

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<CdpEndpoint>(), Entry::of::<CdpClose>(), Entry::of::<CdpStatus>()]
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NamedBrowser {
    pub id: String,
    pub name: String,
}

/// Only `browser`, if that has no endpoint.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EndpointReport {
    pub browser: NamedBrowser,
    /// Absent for a client that has not been granted them.
    #[serde(flatten)]
    pub urls: Option<EndpointUrls>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_connected: Option<bool>,
    /// RFC 3339, while a client is connected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connected_at: Option<String>,
    /// RFC 3339, while none is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct EndpointUrls {
    pub http_url: String,
    pub ws_url: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CdpEndpoint {}

impl Operation for CdpEndpoint {
    const SPEC: Spec = Spec {
        name: "cdp_endpoint",
        description: "Create or report the browser's CDP endpoint: httpUrl for Playwright's connectOverCDP (use \
                      contexts()[0]), wsUrl for Puppeteer's connect (defaultViewport: null). Treat the URLs like a \
                      password. Page tools fail while a script is connected.",
        scope: Scope::Browser,
        effect: Effect::Adds,
        set: Some(ToolSet::Cdp),
        untrusted: false,
    };
    type Output = EndpointReport;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Credentials(None)]
    }

    fn intent(&self) -> String {
        "Open a CDP endpoint".into()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CdpClose {
    /// Name or ID prefix, when several are online
    pub browser: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct EndpointClosed {
    pub browser: NamedBrowser,
    pub closed: bool,
}

impl Operation for CdpClose {
    const SPEC: Spec = Spec {
        name: "cdp_close",
        description: "Revoke the CDP endpoint's URLs and drop its script. No tab is closed.",
        scope: Scope::Daemon,
        effect: Effect::MayDestroy,
        set: Some(ToolSet::Cdp),
        untrusted: false,
    };
    type Output = EndpointClosed;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Local]
    }

    fn intent(&self) -> String {
        "Close the CDP endpoint".into()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CdpStatus {
    pub browser: Option<String>,
}

command!(CdpStatus => EndpointReport, "cdp_status", Reads, "Show the CDP endpoint");
