use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::spec;
use crate::{Effect, Error, Need, Operation, Result, Spec, ToolSet};

const LONGEST_METHOD: usize = 100;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CdpSend {
    /// Domain.method
    pub method: String,
    #[serde(default)]
    pub params: Map<String, Value>,
}

/// Whether it is spelled `Domain.method`.
pub fn is_cdp_method(method: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(|c| c.is_ascii_alphanumeric())
    };
    method.len() <= LONGEST_METHOD
        && method.split_once('.').is_some_and(|(domain, command)| is_name(domain) && is_name(command))
}

impl CdpSend {
    /// The URL that the command has the browser load.
    pub fn loads(&self) -> Option<&str> {
        match self.method.as_str() {
            "Page.navigate"
            | "Target.createTarget"
            | "Network.loadNetworkResource"
            | "Fetch.continueRequest"
            | "Network.continueInterceptedRequest" => self.params.get("url")?.as_str().filter(|url| !url.is_empty()),
            _ => None,
        }
    }

    /// The files that the command hands to the page.
    pub fn files(&self) -> Vec<PathBuf> {
        let files = match self.method.as_str() {
            "DOM.setFileInputFiles" => self.params.get("files"),
            "Input.dispatchDragEvent" => self.params.get("data").and_then(|data| data.get("files")),
            _ => None,
        };
        files.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).map(PathBuf::from).collect()
    }
}

impl Operation for CdpSend {
    const SPEC: Spec = Spec {
        set: Some(ToolSet::Cdp),
        ..spec(
            "cdp_send",
            Effect::MayDestroy,
            "Send one DevTools Protocol command to a tab's top page. No events come back. Undo what you set: \
             Fetch.enable hangs all requests, Debugger.pause freezes the page, and overrides last until page_detach.",
        )
    };
    type Output = Map<String, Value>;

    fn needs(&self) -> Vec<Need> {
        let mut needs = vec![Need::Unruled, Need::Act, Need::Credentials(None)];
        needs.extend(Some(self.files()).filter(|files| !files.is_empty()).map(Need::Files));
        needs
    }

    fn intent(&self) -> String {
        format!("Send the CDP command {}", self.method)
    }

    fn validate(&self) -> Result<()> {
        let method = self.method.as_str();
        if !is_cdp_method(method) {
            return Err(Error::invalid("method must be spelled Domain.method, such as Page.getLayoutMetrics"));
        }
        let broken = match method {
            "Page.disable" | "Runtime.disable" | "Network.disable" | "Log.disable" => "page tools and debug records",
            "Emulation.setFocusEmulationEnabled" => "work in background tabs",
            "Target.setAutoAttach" | "Target.detachFromTarget" => "the tracking of cross-process iframes",
            _ => return Ok(()),
        };
        Err(Error::invalid(format!("{method} was not sent, because it would break {broken}; page_detach ends those")))
    }
}
