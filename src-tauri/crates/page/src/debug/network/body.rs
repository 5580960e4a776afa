//! Bodies, which Chrome keeps and sctl does not.

use base64::{Engine, prelude::BASE64_STANDARD};
use sctl_api::{
    Code,
    ops::debug::{Body, RequestState, ResourceType},
};
use serde::Deserialize;
use serde_json::json;

use super::Exchange;
use crate::{
    fault::{Fault, Result},
    tab::{Tab, state::State},
};

const MOST_BYTES: usize = 1024 * 1024;
/// Enough characters of text or of base64 to hold more than [`MOST_BYTES`]. The extension sends no more.
const CUT_AT: usize = (MOST_BYTES / 3 + 2) * 4;
/// Two bodies of this length as JSON, and their headers, fit in a result.
const MOST_ESCAPED: usize = MOST_BYTES * 3 / 2;
const NAVIGATED: &str = "the page has navigated since, and Chrome has let go of it";
const DIALOG: &str = "a JS dialog is open, and Chrome gives no body until it is answered";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fetched {
    #[serde(alias = "postData")]
    body: String,
    #[serde(default)]
    base64_encoded: bool,
    /// Of the whole, where it was cut on the way.
    size: Option<usize>,
}

pub async fn of_request(tab: &Tab, exchange: &Exchange) -> Result<Body> {
    match exchange.record.state {
        RequestState::Redirected => Ok(missing("this is a redirect hop, and Chrome keeps only the last hop's bodies")),
        _ => fetch(tab, exchange, "Network.getRequestPostData").await,
    }
}

pub async fn of_response(tab: &Tab, exchange: &Exchange) -> Result<Body> {
    let record = &exchange.record;
    let left = has_left(&tab.state.lock(), exchange);
    Ok(missing(match record.state {
        _ if record.r#type == ResourceType::Websocket => "this is a WebSocket, whose frames are not recorded",
        RequestState::Redirected => "this is a redirect hop, which has none; the next hop's record names this one",
        _ if matches!(record.status, Some(204 | 205)) || record.method == "HEAD" => "the response has no body",
        RequestState::Failed => "the request failed",
        RequestState::Pending if left => NAVIGATED,
        RequestState::Pending if record.status.is_some() && record.r#type == ResourceType::Fetch => {
            "the response is still in flight, or the page never read it"
        }
        RequestState::Pending => "the request is still in flight",
        RequestState::Finished => return fetch(tab, exchange, "Network.getResponseBody").await,
    }))
}

async fn fetch(tab: &Tab, exchange: &Exchange, method: &str) -> Result<Body> {
    let obstacle = |state: &State| {
        let is_gone = exchange.frame.as_ref().is_some_and(|frame| !state.frames.contains_key(frame));
        [(state.dialog.is_some(), DIALOG), (has_left(state, exchange), NAVIGATED), (is_gone, "its iframe is gone")]
            .into_iter()
            .find_map(|(holds, reason)| holds.then_some(reason))
    };
    let params = json!({"requestId": exchange.request, "cutAt": CUT_AT});
    let fetched = tokio::select! {
        biased;
        reason = tab.until(obstacle) => return Ok(missing(reason)),
        fetched = async { tab.send(exchange.session.as_deref(), method, params).await } => fetched,
    };
    match fetched {
        Ok(fetched) => Ok(first_part(fetched)),
        Err(Fault::Gone) => Ok(missing("its iframe is gone, or the page has navigated")),
        Err(Fault::Failed(error)) if error.code == Code::InvalidRequest => {
            Ok(missing(if ["No data found", "No post data"].iter().any(|words| error.message.contains(words)) {
                "Chrome kept no body: there was none, the page never read it, or it was too large"
            } else {
                "it is larger than the 20 MB or so that Chrome retains, or Chrome has evicted it"
            }))
        }
        Err(fault) => Err(fault),
    }
}

/// A navigation that has not committed is still ahead of the page.
fn has_left(state: &State, exchange: &Exchange) -> bool {
    let loader = state.frames.get(&state.main).map(|main| &main.loader);
    loader != Some(&exchange.page_loader)
        && !(exchange.is_navigation && exchange.record.state != RequestState::Finished)
}

fn missing(reason: &str) -> Body {
    Body::Missing { body: (), unavailable: reason.into() }
}

fn first_part(Fetched { body, base64_encoded, size }: Fetched) -> Body {
    let decoded = base64_encoded.then(|| BASE64_STANDARD.decode(&body).ok()).flatten();
    let bytes = decoded.as_deref().unwrap_or(body.as_bytes());
    let size = size.unwrap_or(bytes.len());
    let truncated = size > MOST_BYTES;
    if decoded.is_none() {
        let text = &body[..body.floor_char_boundary(MOST_BYTES)];
        // A control character takes six bytes of JSON.
        if json!(text).to_string().len() <= MOST_ESCAPED {
            return Body::Present { body: text.into(), base64_encoded: false, size, truncated };
        }
    }
    let body = BASE64_STANDARD.encode(&bytes[..bytes.len().min(MOST_BYTES)]);
    Body::Present { body, base64_encoded: true, size, truncated }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(body: String, base64_encoded: bool) -> (usize, bool, usize, bool) {
        match first_part(Fetched { body, base64_encoded, size: None }) {
            Body::Present { body, base64_encoded, size, truncated } => (body.len(), base64_encoded, size, truncated),
            Body::Missing { .. } => unreachable!(),
        }
    }

    #[test]
    fn a_body_is_cut_to_a_mebibyte_that_fits_in_a_result() {
        let in_base64 = MOST_BYTES.div_ceil(3) * 4;
        assert_eq!(part("x".repeat(MOST_BYTES), false), (MOST_BYTES, false, MOST_BYTES, false));
        assert_eq!(part("€".repeat(MOST_BYTES), false), (MOST_BYTES - 1, false, 3 * MOST_BYTES, true));
        assert_eq!(part("\0".repeat(MOST_BYTES), false), (in_base64, true, MOST_BYTES, false));
        assert_eq!(part("AAAA".repeat(MOST_BYTES), true), (in_base64, true, 3 * MOST_BYTES, true));
    }
}
