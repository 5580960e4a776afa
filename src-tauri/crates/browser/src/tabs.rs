//! Tabs and windows, through `chrome.tabs` and `chrome.windows`.

use futures_util::future::try_join_all;
use sctl_api::{
    Code, Result, TabId, WindowId,
    ops::tabs::{TabInfo, WindowInfo},
};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::json;

use crate::{
    data::distinct,
    relay::{Part, Relay},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tab {
    /// Absent or -1 for what is no real tab, such as DevTools.
    id: Option<i64>,
    window_id: WindowId,
    active: bool,
    pinned: bool,
    group_id: Option<i64>,
    #[serde(default)]
    title: String,
    /// Empty until a new tab's first page has committed.
    #[serde(default)]
    url: String,
    pending_url: Option<String>,
}

#[derive(Deserialize)]
struct Window {
    id: WindowId,
    focused: bool,
    state: String,
    #[serde(default)]
    tabs: Vec<IgnoredAny>,
}

impl Tab {
    const FIELDS: &[&str] = &["id", "windowId", "active", "pinned", "groupId", "title", "url", "pendingUrl"];

    fn info(self) -> Option<TabInfo> {
        Some(TabInfo {
            tab_id: self.id?.try_into().ok()?,
            window_id: self.window_id,
            active: self.active,
            pinned: self.pinned,
            group_id: self.group_id.unwrap_or(-1),
            title: self.title,
            url: self.pending_url.filter(|_| self.url.is_empty()).unwrap_or(self.url),
            blocked: false,
            tainted: false,
            target_id: None,
            holder: None,
        })
    }

    fn real(self) -> Result<TabInfo> {
        self.info().ok_or_else(|| Code::NotFound.error("that is not an ordinary tab; list the tabs to find another"))
    }
}

pub async fn list(relay: &Relay, window: Option<WindowId>) -> Result<Vec<TabInfo>> {
    let tabs: Vec<Tab> = query(relay, window, Tab::FIELDS).await?;
    Ok(tabs.into_iter().filter_map(Tab::info).collect())
}

/// These fields of every tab, or of a window's.
pub(crate) async fn query<T: DeserializeOwned>(
    relay: &Relay,
    window: Option<WindowId>,
    fields: &'static [&'static str],
) -> Result<Vec<T>> {
    let filter = window.map_or_else(|| json!({}), |window| json!({"windowId": window}));
    let tabs: Vec<T> = relay.chrome_list("tabs.query", json!([filter]), Part::fields(fields)).await?;
    if let (Some(window), true) = (window, tabs.is_empty()) {
        // The query does not tell an unknown window from an empty one.
        relay.chrome::<IgnoredAny>("windows.get", json!([window])).await?;
    }
    Ok(tabs)
}

pub async fn get(relay: &Relay, tab: TabId) -> Result<TabInfo> {
    relay.chrome::<Tab>("tabs.get", json!([tab])).await?.real()
}

/// All of them, each once, or `NOT_FOUND`.
pub async fn get_all(relay: &Relay, tabs: &[TabId]) -> Result<Vec<TabInfo>> {
    try_join_all(distinct(tabs).into_iter().map(|tab| get(relay, tab))).await
}

/// The tabs of all these windows, or `NOT_FOUND`.
pub async fn in_windows(relay: &Relay, windows: &[WindowId]) -> Result<Vec<TabInfo>> {
    Ok(try_join_all(distinct(windows).into_iter().map(|window| list(relay, Some(window)))).await?.concat())
}

/// The active tab of the normal window that last had the focus.
pub async fn active(relay: &Relay) -> Result<TabInfo> {
    let mut tabs: Vec<Tab> = relay.chrome("tabs.query", json!([{"active": true, "windowType": "normal"}])).await?;
    if tabs.len() > 1 {
        let window: Window = relay.chrome("windows.getLastFocused", json!([{"windowTypes": ["normal"]}])).await?;
        tabs.retain(|tab| tab.window_id == window.id);
    }
    tabs.pop().ok_or_else(|| Code::NotFound.error("the browser has no normal window; open a tab first"))?.real()
}

pub async fn open(relay: &Relay, url: &str, window: Option<WindowId>, background: bool) -> Result<TabId> {
    let mut properties = json!({"url": url, "active": !background});
    if let Some(window) = window {
        properties["windowId"] = window.into();
    }
    Ok(relay.chrome::<Tab>("tabs.create", json!([properties])).await?.real()?.tab_id)
}

pub async fn close(relay: &Relay, tabs: &[TabId]) -> Result<()> {
    relay.chrome::<IgnoredAny>("tabs.remove", json!([tabs])).await.map(drop)
}

/// Closes a tab without waiting to hear of it.
pub fn discard(relay: &Relay, tab: TabId) {
    drop(relay.call("tabs.remove", json!([[tab]])));
}

/// Also focuses the tab's window, and gives its ID.
pub async fn bring_to_front(relay: &Relay, tab: TabId) -> Result<WindowId> {
    let window = relay.chrome::<Tab>("tabs.update", json!([tab, {"active": true}])).await?.window_id;
    relay.chrome::<IgnoredAny>("windows.update", json!([window, {"focused": true}])).await?;
    Ok(window)
}

pub async fn windows(relay: &Relay) -> Result<Vec<WindowInfo>> {
    let part = Part::fields(&["id", "focused", "state", "tabs"]);
    let windows: Vec<Window> = relay.chrome_list("windows.getAll", json!([{"populate": true}]), part).await?;
    let info =
        |Window { id, focused, state, tabs }| WindowInfo { window_id: id, focused, state, tab_count: tabs.len() };
    Ok(windows.into_iter().map(info).collect())
}

/// Chrome's own refusal to load or debug a file does not say that this is why.
pub async fn require_file_access(relay: &Relay) -> Result<()> {
    match relay.chrome("extension.isAllowedFileSchemeAccess", json!([])).await? {
        true => Ok(()),
        false => Err(Code::PageNotAutomatable.error(
            "the extension may not reach file:// pages. The person can turn on “Allow access to file URLs” in sctl \
             Browser's details, on the extensions page",
        )),
    }
}
