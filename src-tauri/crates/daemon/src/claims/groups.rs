//! One tab group in each window for the tabs that a client opens.

use std::collections::HashMap;

use parking_lot::Mutex;
use sctl_api::{Result, TabId, ops::data::Group};
use sctl_browser::{relay::Relay, tabs};
use serde::de::IgnoredAny;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::online::Online;

#[derive(Default)]
pub struct Groups {
    /// For each browser, fires when the last tab that was queued has been placed.
    placed: Mutex<HashMap<String, CancellationToken>>,
}

impl Groups {
    /// One tab at a time, or two that were opened together would each start a group.
    pub fn gather(&self, browser: &Online, tab: TabId, label: &str) {
        let placed = CancellationToken::new();
        let earlier = self.placed.lock().insert(browser.id.clone(), placed.clone());
        let (relay, label, done) = (browser.relay.clone(), label.to_owned(), placed.drop_guard());
        tokio::spawn(async move {
            let _done = done;
            wait_for(earlier).await;
            // The tab may have closed already, and some browsers and windows have no groups.
            let _ungrouped = place(&relay, tab, &label).await;
        });
    }

    /// Whoever lists or arranges tabs waits for this, so that no tab moves under them.
    pub async fn settled(&self, browser: &str) {
        let last = self.placed.lock().get(browser).cloned();
        wait_for(last).await;
    }
}

async fn wait_for(placed: Option<CancellationToken>) {
    if let Some(placed) = placed {
        placed.cancelled().await;
    }
}

async fn place(relay: &Relay, tab: TabId, label: &str) -> Result<()> {
    // Titles are compared here, because a query would take the label for a pattern.
    let (tab, groups): (_, Vec<Group>) =
        tokio::try_join!(tabs::get(relay, tab), relay.chrome("tabGroups.query", json!([{}])))?;
    if let Some(group) = groups.iter().find(|group| group.window_id == tab.window_id && group.title == label) {
        let options = json!({"tabIds": [tab.tab_id], "groupId": group.group_id});
        return relay.chrome::<IgnoredAny>("tabs.group", json!([options])).await.map(drop);
    }
    let options = json!({"tabIds": [tab.tab_id], "createProperties": {"windowId": tab.window_id}});
    let group: u32 = relay.chrome("tabs.group", json!([options])).await?;
    relay.chrome::<IgnoredAny>("tabGroups.update", json!([group, {"title": label}])).await.map(drop)
}
