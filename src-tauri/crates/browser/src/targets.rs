//! The CDP target IDs of tabs, by which outside brokers name them.

use std::collections::HashMap;

use sctl_api::{Result, TabId};
use serde::Deserialize;
use serde_json::json;

use crate::relay::{Part, Relay};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    id: String,
    r#type: String,
    tab_id: Option<TabId>,
}

/// Of every open tab. It attaches none.
pub async fn by_tab(relay: &Relay) -> Result<HashMap<TabId, String>> {
    let targets: Vec<Target> =
        relay.chrome_list("debugger.getTargets", json!([]), Part::fields(&["id", "type", "tabId"])).await?;
    let pages = targets.into_iter().filter(|target| target.r#type == "page");
    Ok(pages.filter_map(|target| Some((target.tab_id?, target.id))).collect())
}

pub async fn of(relay: &Relay, tab: TabId) -> Option<String> {
    by_tab(relay).await.ok()?.remove(&tab)
}
