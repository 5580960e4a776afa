use futures_util::future::try_join_all;
use sctl_api::{
    Error, Result,
    ops::data::{DownloadItem, DownloadState, Downloads, Id, Limit},
};
use serde::Deserialize;
use serde_json::json;

use super::{Data, Json, distinct, not_found, page, without_nulls};
use crate::{relay::Part, result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    id: u32,
    url: String,
    final_url: String,
    referrer: String,
    filename: String,
    state: DownloadState,
    bytes_received: f64,
    total_bytes: f64,
    start_time: String,
    exists: bool,
}

impl Item {
    const FIELDS: &[&str] = &[
        "id",
        "url",
        "finalUrl",
        "referrer",
        "filename",
        "state",
        "bytesReceived",
        "totalBytes",
        "startTime",
        "exists",
    ];

    fn is_shown(&self, data: Data<'_>) -> bool {
        ![&self.url, &self.final_url, &self.referrer].iter().any(|url| data.screen.hides(url))
            && !data.screen.hides_text(&self.filename)
    }

    fn listed(self) -> DownloadItem {
        let unknown_size = self.total_bytes <= 0.0 && self.state != DownloadState::Complete;
        DownloadItem {
            id: self.id,
            url: self.url,
            filename: self.filename,
            state: self.state,
            bytes_received: self.bytes_received as i64,
            total_bytes: if unknown_size { -1 } else { self.total_bytes as i64 },
            start_time: self.start_time.parse().map_or(0, jiff::Timestamp::as_millisecond),
            exists: self.exists,
        }
    }
}

pub async fn run(data: Data<'_>, operation: &Downloads) -> Result<Json> {
    let items = named(data, operation).await?;
    let (function, id) = match operation {
        Downloads::List { state, query, limit } => {
            return list(data, *state, query.as_deref(), Limit::of(*limit)).await;
        }
        Downloads::Start { url, filename } => {
            let url = url::Url::parse(url).map_err(|cause| Error::invalid(cause.to_string()))?;
            let options =
                json!({"url": url.as_str(), "filename": filename, "saveAs": false, "conflictAction": "uniquify"});
            let id: u32 = data.relay.chrome("downloads.download", json!([without_nulls(options)])).await?;
            return Ok(result!({"id": id}));
        }
        Downloads::Erase { ids, .. } => {
            let ids = distinct(ids);
            data.call_each("downloads.erase", ids.iter().map(|id| json!([{"id": id}]))).await?;
            return Ok(result!({"ids": ids}));
        }
        Downloads::DeleteFile { .. } if items.iter().any(|item| item.state != DownloadState::Complete) => {
            return Err(Error::invalid("only a complete download has a file to delete; cancel this one instead"));
        }
        Downloads::DeleteFile { id, .. } => ("downloads.removeFile", id),
        Downloads::Pause { id } => ("downloads.pause", id),
        Downloads::Resume { id } => ("downloads.resume", id),
        Downloads::Show { id } => ("downloads.show", id),
        Downloads::Cancel { id, .. } => ("downloads.cancel", id),
    };
    data.call(function, json!([id])).await?;
    Ok(result!({"id": id}))
}

/// The downloads that a call names by ID.
pub async fn named(data: Data<'_>, operation: &Downloads) -> Result<Vec<DownloadItem>> {
    let ids = match operation {
        Downloads::List { .. } | Downloads::Start { .. } => &[],
        Downloads::Erase { ids, .. } => ids.as_slice(),
        Downloads::Pause { id }
        | Downloads::Resume { id }
        | Downloads::Show { id }
        | Downloads::Cancel { id, .. }
        | Downloads::DeleteFile { id, .. } => std::slice::from_ref(id),
    };
    try_join_all(distinct(ids).into_iter().map(|Id(id)| async move {
        let found: Vec<Item> = data.relay.chrome("downloads.search", json!([{"id": id}])).await?;
        let item = found.into_iter().find(|item| item.id == id && item.is_shown(data));
        item.map(Item::listed).ok_or_else(|| not_found("download", id))
    }))
    .await
}

async fn list(data: Data<'_>, state: Option<DownloadState>, query: Option<&str>, limit: usize) -> Result<Json> {
    // Chrome would read a leading hyphen as "not", so the words are looked for here. Its limit of 0 is none.
    let asked = if data.screen.may_hide() || query.is_some() { 0 } else { limit + 1 };
    let filter = without_nulls(json!({"orderBy": ["-startTime"], "state": state, "limit": asked}));
    let items: Vec<Item> =
        data.relay.chrome_list("downloads.search", json!([filter]), Part::fields(Item::FIELDS)).await?;
    let query = query.unwrap_or_default().to_lowercase();
    let matches = |item: &Item| [&item.url, &item.filename].iter().any(|text| text.to_lowercase().contains(&query));
    Ok(page("items", items.into_iter().filter(|item| item.is_shown(data) && matches(item)).map(Item::listed), limit))
}
