//! History, and clearing browsing data.

use sctl_api::{
    Result,
    ops::data::{BrowsingData, History, HistoryItem, Limit, Time, Visit},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Data, Json, distinct, page, without_nulls};
use crate::result;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Item {
    url: String,
    title: String,
    last_visit_time: f64,
    visit_count: u32,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct VisitItem {
    visit_time: f64,
    transition: String,
}

pub async fn run(data: Data<'_>, operation: &History) -> Result<Json> {
    match operation {
        History::Search { text, start_time, end_time, limit } => {
            // Without a start, Chrome searches only the last day.
            let start = start_time.unwrap_or(Time(0));
            let query = json!({"text": text.as_deref().unwrap_or_default(), "startTime": start, "endTime": end_time});
            search(data, without_nulls(query), Limit::of(*limit)).await
        }
        History::Visits { url, limit } => {
            let mut visits: Vec<VisitItem> = data.relay.chrome("history.getVisits", json!([{"url": url}])).await?;
            visits.sort_by(|a, b| b.visit_time.total_cmp(&a.visit_time));
            let listed = visits
                .into_iter()
                .map(|visit| Visit { visit_time: visit.visit_time as i64, transition: visit.transition });
            Ok(page("visits", listed, Limit::of(*limit)))
        }
        History::Rm { urls, .. } => {
            let urls = distinct(urls);
            data.call_each("history.deleteUrl", urls.iter().map(|url| json!([{"url": url}]))).await?;
            Ok(result!({"urls": urls}))
        }
        History::Clear { start_time: None, end_time: None, .. } => {
            data.call("history.deleteAll", json!([])).await?;
            Ok(result!({"all": true}))
        }
        History::Clear { start_time, end_time, .. } => {
            let end = end_time.unwrap_or_else(|| Time(jiff::Timestamp::now().as_millisecond() + 1));
            // Chrome takes an end of 0 for no end at all.
            if end > start_time.unwrap_or(Time(0)) {
                let range = json!({"startTime": start_time.unwrap_or(Time(0)), "endTime": end});
                data.call("history.deleteRange", json!([range])).await?;
            }
            Ok(result!({"all": false}))
        }
    }
}

pub async fn clear_data(data: Data<'_>, operation: &BrowsingData) -> Result<Json> {
    let BrowsingData::Clear { types, since, origins, .. } = operation;
    let kinds: Map<_, _> = types.iter().map(|kind| (kind.to_string(), true.into())).collect();
    let options = json!({"since": since.unwrap_or(Time(0)), "origins": (!origins.is_empty()).then_some(origins)});
    data.call("browsingData.remove", json!([without_nulls(options), kinds])).await?;
    Ok(result!({"types": kinds.keys().collect::<Vec<_>>()}))
}

async fn search(data: Data<'_>, mut query: Value, limit: usize) -> Result<Json> {
    let mut asked = limit + 1;
    loop {
        query["maxResults"] = asked.into();
        let mut items: Vec<Item> = data.relay.chrome("history.search", json!([query])).await?;
        let is_all = items.len() < asked;
        items.retain(|item| !data.screen.hides(&item.url) && !data.screen.hides_text(&item.title));
        if is_all || items.len() > limit {
            items.sort_by(|a, b| b.last_visit_time.total_cmp(&a.last_visit_time));
            let listed = items.into_iter().map(|Item { url, title, last_visit_time, visit_count }| HistoryItem {
                url,
                title,
                last_visit_time: last_visit_time as i64,
                visit_count,
            });
            return Ok(page("items", listed, limit));
        }
        asked *= 4;
    }
}
