//! The browsers that are paired with the daemon.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command;
use crate::{Effect, Entry, Millis, Need, Operation, Scope, Spec, ToolSet, state::BrowserInfo};

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<BrowsersList>(),
        Entry::of::<BrowsersForget>(),
        Entry::of::<Connect>(),
        Entry::of::<ConnectAccept>(),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowsersList {}

#[derive(Debug, Serialize, Deserialize)]
pub struct BrowserListing {
    pub browsers: Vec<BrowserInfo>,
}

impl Operation for BrowsersList {
    const SPEC: Spec = Spec {
        name: "browsers_list",
        description: "List the paired and managed browsers, and whether each is online.",
        scope: Scope::Daemon,
        effect: Effect::Reads,
        set: Some(ToolSet::All),
        untrusted: false,
    };
    type Output = BrowserListing;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Local]
    }

    fn intent(&self) -> String {
        "List browsers".into()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BrowsersForget {
    /// Exact name or full ID
    pub browser: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Forgotten {
    /// As it was given.
    pub forgot: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Connect {}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PairingCode {
    /// `XXXX-XXXX`.
    pub code: String,
    pub expires_at: Millis,
}

/// Opens a pairing window, and pairs the first browser that loaded the extension from the data directory.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConnectAccept {}

command!(BrowsersForget => Forgotten, "browsers_forget", MayDestroy, "Forget a browser");
command!(Connect => PairingCode, "connect", Adds, "Open a pairing window");
command!(ConnectAccept => BrowserInfo, "connect_accept", Adds, "Pair a browser without typing");
