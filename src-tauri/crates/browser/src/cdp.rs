//! CDP as the page engine sees it, whichever link carries it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use sctl_api::TabId;
use serde_json::{Value, json, value::RawValue};

/// A way to debug the tabs of one browser.
///
/// Every method queues its command before it returns, so commands reach the browser in the order of the calls,
/// whenever their futures are awaited. Commands queued together travel together. Dropping a future only stops the wait.
pub trait Link: Send + Sync {
    /// Starts debugging a tab. `listener` hears of it until it is detached.
    fn attach(&self, tab: TabId, listener: Arc<dyn Listener>) -> Pending;

    /// Sends a command to the tab's top-level target, or to a child session of it. It never attaches.
    fn send(&self, tab: TabId, session: Option<&str>, method: &str, params: Value) -> Pending;

    /// Stops debugging a tab. Its listener hears nothing more.
    fn detach(&self, tab: TabId) -> Pending;

    /// Makes a tab the active one of its window, without focusing the window.
    fn activate(&self, tab: TabId) -> Pending;

    /// Removes the frames that other extensions have put in a tab, and counts them. While there is one, Chrome lets no
    /// extension debug the tab.
    fn evict_foreign_frames(&self, tab: TabId) -> Pending;
}

/// Chrome's words for a tab that holds a frame of another extension.
pub const FOREIGN_FRAME: &str = "URL of different extension";

/// For `Page.startScreencast`. Chrome slows a background tab to one frame a second, but not while a screencast runs.
pub fn tiny_screencast() -> Value {
    json!({"format": "jpeg", "quality": 0, "maxWidth": 16, "maxHeight": 16, "everyNthFrame": 1000})
}

/// The result of a command, as unparsed JSON.
pub type Pending = BoxFuture<'static, Result<Box<RawValue>, LinkError>>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinkError {
    /// The browser refused, with this message.
    Refused(String),
    /// The browser is gone.
    Closed,
}

/// Called on the link's own task, in the browser's order and before any later reply is delivered. It must not block.
pub trait Listener: Send + Sync {
    fn event(&self, event: Event<'_>);
}

#[derive(Debug)]
pub enum Event<'a> {
    Cdp {
        session: Option<&'a str>,
        method: &'a str,
        params: &'a RawValue,
    },
    /// The debugger is off the tab, with Chrome's reason (`target_closed`, `canceled_by_user`), `idle` from the
    /// extension's safety net, or `browser_gone`.
    Detached {
        reason: &'a str,
    },
    /// The tab opened another.
    OpenedTab(TabId),
    /// A download began somewhere in the browser; Chrome does not say in which tab. Told again once it has a path.
    Download {
        id: u32,
        url: &'a str,
        filename: &'a str,
    },
}
