//! The browser's commands about windows, through `chrome.windows`.

use sctl_api::{TabId, WindowId};
use sctl_browser::relay::Relay;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, json};

use crate::message::{Fault, Outcome};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    window_id: WindowId,
    bounds: Option<Bounds>,
}

/// It is read from CDP and written for `chrome.windows`.
#[derive(Serialize, Deserialize)]
struct Bounds {
    left: Option<i32>,
    top: Option<i32>,
    width: Option<i32>,
    height: Option<i32>,
    #[serde(rename(deserialize = "windowState"))]
    state: Option<String>,
}

pub async fn describe(relay: &Relay, id: WindowId) -> Outcome {
    let window: Value = relay.chrome("windows.get", json!([id])).await?;
    let [left, top, width, height, state] = ["left", "top", "width", "height", "state"].map(|name| &window[name]);
    let bounds = json!({"left": left, "top": top, "width": width, "height": height, "windowState": state});
    Ok(json!({"windowId": id, "bounds": bounds}))
}

pub async fn bounds(relay: &Relay, Params { window_id, .. }: Params) -> Outcome {
    Ok(json!({"bounds": describe(relay, window_id).await?["bounds"]}))
}

pub async fn set_bounds(relay: &Relay, Params { window_id, bounds }: Params) -> Outcome {
    let bounds = bounds.ok_or_else(|| Fault::invalid("bounds is required"))?;
    relay.chrome::<IgnoredAny>("windows.update", json!([window_id, bounds])).await?;
    Ok(json!({}))
}

/// Gives the new window's tab.
pub async fn open(relay: &Relay, url: &str, background: bool) -> Outcome<TabId> {
    let window: Value = relay.chrome("windows.create", json!([{"url": url, "focused": !background}])).await?;
    TabId::deserialize(&window["tabs"][0]["id"]).map_err(|_| Fault::failed("the browser opened no tab"))
}
