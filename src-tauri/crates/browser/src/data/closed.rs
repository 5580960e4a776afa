//! Recently closed tabs and windows.

use sctl_api::{
    Code, Result,
    ops::data::{ClosedItem, RecentlyClosed},
};
use serde::Deserialize;
use serde_json::json;

use super::{Data, Json, not_found, page};
use crate::result;
use crate::tabs;

/// All that Chrome keeps.
const KEPT: u8 = 25;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    /// In seconds.
    #[serde(default)]
    last_modified: f64,
    tab: Option<Closed>,
    window: Option<Closed>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Closed {
    /// Once restored.
    id: i64,
    session_id: String,
    title: String,
    url: String,
    active: bool,
    tabs: Vec<Closed>,
}

pub async fn run(data: Data<'_>, operation: &RecentlyClosed) -> Result<Json> {
    let items = list(data).await?;
    match operation {
        RecentlyClosed::List { limit } => Ok(page("items", items, limit.unwrap_or(KEPT).into())),
        RecentlyClosed::Restore { session_id: Some(id) } => {
            restore(data, items.iter().find(|item| item.session_id == *id).ok_or_else(|| not_found("closed item", id))?)
                .await
        }
        RecentlyClosed::Restore { session_id: None } => {
            restore(data, items.first().ok_or_else(|| Code::NotFound.error("nothing was closed recently"))?).await
        }
    }
}

/// Brings tabs back: with their history where Chrome still has it, and otherwise by URL.
pub async fn reopen(data: Data<'_>, urls: &[String]) -> Result<()> {
    let mut items = list(data).await?;
    for url in urls {
        match items.iter().position(|item| item.tab_count.is_none() && item.url == *url) {
            Some(index) => restore(data, &items.remove(index)).await.map(drop)?,
            None => tabs::open(data.relay, url, None, true).await.map(drop)?,
        }
    }
    Ok(())
}

async fn list(data: Data<'_>) -> Result<Vec<ClosedItem>> {
    let sessions: Vec<Session> = data.relay.chrome("sessions.getRecentlyClosed", json!([{"maxResults": KEPT}])).await?;
    let describe = |Session { last_modified, tab, window }| {
        let is_window = window.is_some();
        let closed = tab.or(window)?;
        let shown = closed.tabs.iter().find(|tab| tab.active).or(closed.tabs.first()).unwrap_or(&closed);
        let hidden = closed.tabs.iter().chain([&closed]).any(|tab| data.screen.hides(&tab.url));
        (!hidden).then(|| ClosedItem {
            session_id: closed.session_id.clone(),
            kind: if is_window { "window" } else { "tab" }.into(),
            closed_time: (last_modified * 1000.0) as i64,
            title: shown.title.clone(),
            url: shown.url.clone(),
            tab_count: is_window.then_some(closed.tabs.len()),
        })
    };
    Ok(sessions.into_iter().filter_map(describe).collect())
}

async fn restore(data: Data<'_>, item: &ClosedItem) -> Result<Json> {
    if data.screen.hides_closed(item.closed_time) {
        return Err(Code::TabTainted.error("a secret may have been filled into that tab; open the site in a new tab"));
    }
    let Session { tab, window, .. } = data.relay.chrome("sessions.restore", json!([item.session_id])).await?;
    Ok(match window {
        Some(window) => result!({"windowId": window.id}),
        None => result!({"tabId": tab.unwrap_or_default().id}),
    })
}
