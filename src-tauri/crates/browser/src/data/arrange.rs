//! Arranging tabs, windows and groups.

use futures_util::future::try_join_all;
use sctl_api::{
    Error, Result, TabId, WindowId,
    ops::{
        data::{Group, Id, TabGroups, TabsManage},
        tabs::TabInfo,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, Json, distinct, not_found, refusal_as, without_nulls};
use crate::result;
use crate::tabs;

#[derive(Deserialize)]
struct Created {
    id: u32,
    #[serde(default)]
    tabs: Vec<Created>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    group_id: i64,
}

/// Also gives the tabs that the call opened.
pub async fn manage(data: Data<'_>, operation: &TabsManage) -> Result<(Json, Vec<TabId>)> {
    let result = match operation {
        TabsManage::Move { tab_ids, window_id, index } => {
            move_tabs(data, tab_ids, window_id.map(|id| id.0), index.unwrap_or(-1)).await?
        }
        TabsManage::Pin { tab_ids } => each_tab(data, tab_ids, "tabs.update", json!({"pinned": true})).await?,
        TabsManage::Unpin { tab_ids } => each_tab(data, tab_ids, "tabs.update", json!({"pinned": false})).await?,
        TabsManage::Mute { tab_ids } => each_tab(data, tab_ids, "tabs.update", json!({"muted": true})).await?,
        TabsManage::Unmute { tab_ids } => each_tab(data, tab_ids, "tabs.update", json!({"muted": false})).await?,
        TabsManage::Reload { tab_ids, bypass_cache } => {
            each_tab(data, tab_ids, "tabs.reload", json!({"bypassCache": bypass_cache})).await?
        }
        TabsManage::Duplicate { tab_id } => {
            let copy: Created = data.relay.chrome("tabs.duplicate", json!([tab_id])).await?;
            return Ok((result!({"tabId": copy.id}), vec![copy.id]));
        }
        TabsManage::WindowsOpen { urls, state } => {
            // Spelled as the guard read them: Chrome would resolve anything else against the extension.
            let urls: Vec<String> = urls.iter().filter_map(|url| url::Url::parse(url).ok()).map(Into::into).collect();
            let properties = json!({"url": (!urls.is_empty()).then_some(urls), "state": state});
            let window: Created = data.relay.chrome("windows.create", json!([without_nulls(properties)])).await?;
            return Ok((result!({"windowId": window.id}), window.tabs.iter().map(|tab| tab.id).collect()));
        }
        TabsManage::WindowsClose { window_ids } => {
            let ids = distinct(window_ids);
            data.call_each("windows.remove", ids.iter().map(|id| json!([id]))).await?;
            result!({"windowIds": ids})
        }
        TabsManage::WindowsFocus { window_id } => {
            data.call("windows.update", json!([window_id, {"focused": true}])).await?;
            result!({"windowId": window_id})
        }
        TabsManage::WindowsState { window_id, state } => {
            data.call("windows.update", json!([window_id, {"state": state}])).await?;
            result!({"windowId": window_id, "state": state})
        }
    };
    Ok((result, Vec::new()))
}

pub async fn groups(data: Data<'_>, operation: &TabGroups) -> Result<Json> {
    match operation {
        TabGroups::List { window_id } => {
            let query = data.relay.chrome("tabGroups.query", json!([without_nulls(json!({"windowId": window_id}))]));
            let members = tabs::query(data.relay, window_id.map(|id| id.0), &["groupId"]);
            let (tabs, mut groups): (Vec<Member>, Vec<Group>) = tokio::try_join!(biased; members, query)?;
            for group in &mut groups {
                group.tab_count = tabs.iter().filter(|tab| tab.group_id == i64::from(group.group_id)).count();
            }
            Ok(result!({"groups": groups}))
        }
        TabGroups::Create { tab_ids, title, color } => {
            let tabs = existing(data, tab_ids).await?;
            let window = tabs[0].window_id;
            if tabs.iter().any(|tab| tab.window_id != window) {
                return Err(Error::invalid("a group's tabs must be in one window; move them together first"));
            }
            // Without a window, Chrome would pull the tabs into the focused one.
            let options = json!({"tabIds": numbers(&tabs), "createProperties": {"windowId": window}});
            let group: u32 = data.relay.chrome("tabs.group", json!([options])).await?;
            if title.is_some() || color.is_some() {
                data.call("tabGroups.update", json!([group, without_nulls(json!({"title": title, "color": color}))]))
                    .await?;
            }
            Ok(result!({"groupId": group}))
        }
        TabGroups::Add { group_id, tab_ids } => {
            let ((), tabs) = tokio::try_join!(existing_group(data, *group_id), existing(data, tab_ids))?;
            let result = json!({"groupId": group_id, "tabIds": numbers(&tabs)});
            data.call("tabs.group", json!([result])).await?;
            Ok(result!(result))
        }
        TabGroups::Edit { group_id, title, color, collapsed } => {
            existing_group(data, *group_id).await?;
            let changes = without_nulls(json!({"title": title, "color": color, "collapsed": collapsed}));
            data.call("tabGroups.update", json!([group_id, changes])).await?;
            Ok(result!({"groupId": group_id}))
        }
        TabGroups::Ungroup { tab_ids } => {
            let ids = numbers(&existing(data, tab_ids).await?);
            data.call("tabs.ungroup", json!([ids])).await?;
            Ok(result!({"tabIds": ids}))
        }
    }
}

async fn each_tab(data: Data<'_>, ids: &[Id], function: &str, properties: Value) -> Result<Json> {
    let ids = distinct(ids);
    if ids.len() > 1 {
        existing(data, &ids).await?;
    }
    data.call_each(function, ids.iter().map(|id| json!([id, properties]))).await?;
    Ok(result!({"tabIds": ids}))
}

async fn move_tabs(data: Data<'_>, ids: &[Id], window: Option<WindowId>, index: i32) -> Result<Json> {
    let tabs = existing(data, ids).await?;
    let destination = |tab: &TabInfo| window.unwrap_or(tab.window_id);
    let windows = distinct(&tabs.iter().map(destination).collect::<Vec<_>>());
    let moves = windows.into_iter().map(|window| {
        let ids: Vec<_> = tabs.iter().filter(|tab| destination(tab) == window).map(|tab| tab.tab_id).collect();
        async move {
            // Chrome moves them one by one, which leaves gaps unless each comes from the right.
            if ids.len() > 1 && index > 0 {
                data.call("tabs.move", json!([ids, {"windowId": window, "index": -1}])).await?;
            }
            data.call("tabs.move", json!([ids, {"windowId": window, "index": index}])).await
        }
    });
    try_join_all(moves).await?;
    Ok(result!({"tabIds": numbers(&tabs)}))
}

async fn existing(data: Data<'_>, ids: &[Id]) -> Result<Vec<TabInfo>> {
    tabs::get_all(data.relay, &ids.iter().map(|id| id.0).collect::<Vec<_>>()).await
}

async fn existing_group(data: Data<'_>, id: Id) -> Result<()> {
    data.call("tabGroups.get", json!([id])).await.map_err(refusal_as(not_found("tab group", id.0)))
}

fn numbers(tabs: &[TabInfo]) -> Vec<TabId> {
    tabs.iter().map(|tab| tab.tab_id).collect()
}
