//! The URLs that the client has the browser load.

use sctl_api::{TabId, ops::debug::CdpSend};
use sctl_guard::Place;
use serde_json::{Value, json};
use url::Url;

use crate::{
    Bridge, FileUse,
    bridge::State,
    message::{Fault, Outcome, ReplyTo},
};

impl Bridge {
    pub(crate) async fn may_load(&self, url: &str) -> Outcome<Url> {
        // It begins with Chrome's own words, which clients know.
        let invalid =
            |error: sctl_api::Error| Fault::failed(format!("Cannot navigate to invalid URL: {}", error.message));
        let url = sctl_guard::url_to_open(url).map_err(invalid)?;
        self.lock().filter().address(url.as_str())?;
        if let Place::File(path) = Place::of_url(url.as_str()) {
            self.allow(FileUse::Open(path)).await?;
        }
        Ok(url)
    }

    /// A blank page has the origin of whoever asks for it, which must never be our extension. So the frame asks.
    async fn go_blank(&self, tab: TabId, child: Option<&str>, frame: String, url: Url) -> Outcome {
        let ask = |method, params| self.ask::<Value>(tab, child, method, params);
        let (before, world) = tokio::try_join!(
            ask("Page.getFrameTree", json!({})),
            ask("Page.createIsolatedWorld", json!({"frameId": frame, "worldName": "sctl-endpoint"})),
        )?;
        let expression = format!("location.assign({})", json!(url.as_str()));
        // The document may be gone before it has answered.
        drop(
            ask("Runtime.evaluate", json!({"expression": expression, "contextId": world["executionContextId"]})).await,
        );
        // Chrome holds this back until the navigation has ended.
        let after = ask("Page.getFrameTree", json!({})).await?;
        Ok(match loader_of(&after["frameTree"], &frame) {
            Some(loader) if Some(loader) != loader_of(&before["frameTree"], &frame) => {
                json!({"frameId": frame, "loaderId": loader})
            }
            _ if url.fragment().is_some() => json!({"frameId": frame}),
            _ => json!({"frameId": frame, "errorText": "net::ERR_ABORTED"}),
        })
    }
}

impl State {
    /// Takes on the kinds of `Page.navigate` that an extension must not pass to Chrome, and says whether this is one.
    pub fn navigate_specially(&self, tab: TabId, to: &ReplyTo, send: &CdpSend, url: &Url) -> Outcome<bool> {
        let main = &self.tabs.get(&tab).ok_or_else(Fault::no_session)?.info.target_id;
        let child = self.child_of(to);
        let top = child.as_ref().map_or(main, |child| &self.sessions[child].target);
        let frame = send.params.get("frameId").and_then(Value::as_str).unwrap_or(top);
        match url.scheme() {
            "data" if frame == main => Err(Fault::failed(
                "Chrome lets no extension take a tab to a data: URL; set the page's content instead (page.setContent)",
            )),
            "about" => {
                let (to, frame, url, outbox) = (to.clone(), frame.to_owned(), url.clone(), self.outbox.clone());
                self.spawn(|bridge| async move {
                    outbox.reply(&to, bridge.go_blank(tab, child.as_deref(), frame, url).await);
                });
                Ok(true)
            }
            _ => Ok(false),
        }
    }
}

fn loader_of<'a>(tree: &'a Value, id: &str) -> Option<&'a Value> {
    frames_of(tree).into_iter().find(|frame| frame["id"] == id).map(|frame| &frame["loaderId"])
}

/// All frames of a `Page.FrameTree`.
pub fn frames_of(tree: &Value) -> Vec<&Value> {
    let below = tree["childFrames"].as_array().into_iter().flatten().flat_map(frames_of);
    [&tree["frame"]].into_iter().chain(below).collect()
}
