//! Requests under `/cdp/`, from the listener's own checks to the hand-over.

use std::{sync::Arc, time::Duration};

use hyper::{
    Method, Request, Response, StatusCode,
    body::Incoming,
    header::{self, HeaderValue},
};
use sctl_api::text;
use sctl_endpoint::Version;
use serde_json::json;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{Endpoint, visit::Visit};
use crate::{hub::Hub, listener::refusal, online::Online, security::Incident};

pub const PATH: &str = "/cdp/";
/// The listener gives a whole handshake five seconds.
const HAND_OVER_WITHIN: Duration = Duration::from_secs(4);

type Refusal = (StatusCode, String);

/// The response, and the client that it lets in.
pub async fn respond(hub: &Arc<Hub>, request: &Request<Incoming>) -> (Response<String>, Option<Visit>) {
    let late = |_| Err(unavailable("the browser did not answer in time; try again"));
    let answer = tokio::time::timeout(HAND_OVER_WITHIN, answer(hub, request)).await.unwrap_or_else(late);
    answer.unwrap_or_else(|(status, why)| (with_body(refusal(status), "text/plain; charset=utf-8", why + "\n"), None))
}

async fn answer(hub: &Arc<Hub>, request: &Request<Incoming>) -> Result<(Response<String>, Option<Visit>), Refusal> {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let (secret, rest) = request.uri().path()[PATH.len()..].split_once('/').unwrap_or_default();
    let found = hub.endpoints.with_secret(secret).filter(|_| request.method() == Method::GET);
    match found {
        Some((browser, endpoint)) if matches!(rest, "json/version" | "json/version/") => {
            let ws_url = endpoint.urls(header(header::HOST).unwrap_or_default()).ws_url;
            let Version { product, user_agent } =
                Version::of(&online(hub, &browser)?.relay).await.map_err(unavailable)?;
            let version = json!({
                "Browser": product, "Protocol-Version": Version::PROTOCOL, "User-Agent": user_agent,
                "webSocketDebuggerUrl": ws_url,
            });
            Ok((with_body(refusal(StatusCode::OK), "application/json; charset=utf-8", version.to_string()), None))
        }
        Some((browser, endpoint)) if rest.strip_prefix("devtools/browser/") == Some(&endpoint.id) => {
            let response = create_response_with_body(request, String::new)
                .map_err(|_| (StatusCode::BAD_REQUEST, "this URL takes a WebSocket".into()))?;
            let name = header(header::USER_AGENT).and_then(|agent| agent.split(" (").next());
            Ok((response, Some(let_in(hub, &browser, endpoint, name.map(|name| text::label(name, 40))).await?)))
        }
        found => {
            if found.is_none() {
                hub.report(Incident::HandshakeFailed, None, "a CDP client's URL is wrong or has expired").await;
            }
            Err((StatusCode::NOT_FOUND, "there is no such endpoint; `sctl cdp endpoint` gives the URLs".into()))
        }
    }
}

async fn let_in(hub: &Arc<Hub>, browser: &str, endpoint: Endpoint, name: Option<String>) -> Result<Visit, Refusal> {
    let taken = || (StatusCode::CONFLICT, "another client is connected; an endpoint takes one at a time".into());
    if hub.endpoints.has_client(browser) {
        return Err(taken());
    }
    let visit = Visit::seat(hub, online(hub, browser)?, endpoint, name).ok_or_else(taken)?;
    visit.hand_over().await.map_err(unavailable)?;
    Ok(visit)
}

fn online(hub: &Hub, browser: &str) -> Result<Arc<Online>, Refusal> {
    hub.browsers.select(Some(browser), false).map(|mut found| found.remove(0)).map_err(unavailable)
}

fn unavailable(why: impl ToString) -> Refusal {
    (StatusCode::SERVICE_UNAVAILABLE, why.to_string())
}

fn with_body(mut response: Response<String>, kind: &'static str, body: String) -> Response<String> {
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
    *response.body_mut() = body;
    response
}
