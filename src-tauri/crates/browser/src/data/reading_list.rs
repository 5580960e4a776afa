use futures_util::future::try_join_all;
use sctl_api::{
    Code, Result,
    ops::data::{Limit, ReadingEntry, ReadingList},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, Json, distinct, not_found, page, refusal_as, without_nulls};
use crate::result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    url: String,
    title: String,
    has_been_read: bool,
    creation_time: f64,
    last_update_time: f64,
}

pub async fn run(data: Data<'_>, operation: &ReadingList) -> Result<Json> {
    match operation {
        ReadingList::List { read, limit } => {
            let mut entries = query(data, json!({"hasBeenRead": read})).await?;
            entries.retain(|entry| !data.screen.hides(&entry.url));
            entries.sort_by(|a, b| b.creation_time.total_cmp(&a.creation_time));
            let listed = entries.into_iter().map(|entry| ReadingEntry {
                url: entry.url,
                title: entry.title,
                read: entry.has_been_read,
                created_at: entry.creation_time as i64,
                updated_at: entry.last_update_time as i64,
            });
            Ok(page("entries", listed, Limit::of(*limit)))
        }
        ReadingList::Add { url, title } => {
            let title = title.as_ref().unwrap_or(url);
            match data.call("readingList.addEntry", json!([{"url": url, "title": title, "hasBeenRead": false}])).await {
                Ok(()) => Ok(result!({"url": url, "title": title})),
                Err(_) if listed(data, std::slice::from_ref(url)).await.is_ok() => {
                    Err(Code::Conflict.error("that URL is on the reading list already"))
                }
                Err(error) => Err(error),
            }
        }
        ReadingList::MarkRead { urls, read } => {
            let read = read.unwrap_or(true);
            let changes = listed(data, urls).await?.into_iter().map(|url| json!([{"url": url, "hasBeenRead": read}]));
            data.call_each("readingList.updateEntry", changes).await?;
            Ok(result!({"urls": distinct(urls), "read": read}))
        }
        ReadingList::Rm { urls, .. } => {
            let removals = listed(data, urls).await?.into_iter().map(|url| json!([{"url": url}]));
            data.call_each("readingList.removeEntry", removals).await?;
            Ok(result!({"urls": distinct(urls)}))
        }
    }
}

async fn query(data: Data<'_>, filter: Value) -> Result<Vec<Entry>> {
    data.relay.chrome("readingList.query", json!([without_nulls(filter)])).await
}

/// The URLs as the list spells them, if it has them all.
async fn listed(data: Data<'_>, urls: &[String]) -> Result<Vec<String>> {
    let found = urls.iter().map(|url| async move {
        let missing = || not_found("reading-list entry for", url);
        let mut entries = query(data, json!({"url": url})).await.map_err(refusal_as(missing()))?;
        entries.pop().map(|entry| entry.url).ok_or_else(missing)
    });
    Ok(distinct(&try_join_all(found).await?))
}
