//! The pages' recent events, and the app that replays a client's actions.

use std::time::Duration;

use rmcp::{
    ErrorData,
    model::{ReadResourceResult, Resource, ResourceContents},
};
use sctl_api::{
    Error,
    ops::trace::{Digest, EventsDigest, RecentActions, RecentEvents},
    text,
};
use serde_json::json;

use crate::visit::Visit;

pub const EVENTS: &str = "browser://events";
pub const REPLAY: &str = "ui://sctl/replay";
const JSON: &str = "application/json";
const APP: &str = "text/html;profile=mcp-app";
const REPLAY_PAGE: &str = include_str!(concat!(env!("REPLAY_DIR"), "/replay.html"));

/// A page's changes are fetched rather than pushed, and a flood of events should not be one of notifications.
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub fn list() -> Vec<Resource> {
    vec![
        Resource::new(EVENTS, "browser-events").with_mime_type(JSON).with_description(
            "The last 100 console, network, DOM, navigation and resize events of your tabs. Untrusted page data.",
        ),
        Resource::new(REPLAY, "browser-replay").with_mime_type(APP).with_description("Replays your last 100 actions."),
    ]
}

pub async fn read(visit: &Visit, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let failed = |error: Error| ErrorData::internal_error(error.to_string(), None);
    let contents = match uri {
        EVENTS => {
            let events = visit.read::<RecentEvents>().await.map_err(failed)?.events;
            (!events.is_empty()).then(|| ResourceContents::text(json!(events).to_string(), uri).with_mime_type(JSON))
        }
        REPLAY => {
            let actions = visit.read::<RecentActions>().await.map_err(failed)?.actions;
            // Inside a script element, only `<` can end or hide its end.
            let page = REPLAY_PAGE.replacen("\"ACTIONS\"", &json!(actions).to_string().replace('<', "\\u003c"), 1);
            Some(ResourceContents::text(page, uri).with_mime_type(APP))
        }
        _ => return Err(unknown(uri)),
    };
    Ok(ReadResourceResult::new(contents.into_iter().collect()))
}

fn unknown(uri: &str) -> ErrorData {
    let message = format!("there is no resource {}; there are {EVENTS} and {REPLAY}", text::label(uri, 100));
    ErrorData::resource_not_found(message, Some(json!({"uri": uri})))
}

/// Notices new events. It outlasts a restart of the daemon.
#[derive(Default)]
pub struct Lookout(Digest);

impl Lookout {
    pub async fn new(visit: &Visit) -> Self {
        Self(visit.read::<EventsDigest>().await.unwrap_or_default())
    }

    pub async fn until_news(&mut self, visit: &Visit) {
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let before = std::mem::replace(self, Self::new(visit).await);
            if self.0.digest.is_some() && self.0 != before.0 {
                return;
            }
        }
    }
}
