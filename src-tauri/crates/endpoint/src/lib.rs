//! The CDP endpoint. An extension can debug tabs but not the browser, so this plays the browser for one client, and
//! passes on what the client says to tabs.

mod activity;
mod attach;
mod bridge;
mod connection;
mod downloads;
mod events;
mod fence;
mod forward;
mod message;
mod navigate;
mod outbox;
mod pattern;
mod root;
mod sessions;
mod targets;
mod windows;

use std::path::{Path, PathBuf};

use futures_util::future::BoxFuture;
use sctl_api::{Result, TabId};
use sctl_guard::{Guard, Place};

pub use crate::{activity::Tally, bridge::Bridge, root::Version};

/// The daemon, as the endpoint reaches it. No method may block, or call the [`Bridge`].
pub trait Warden: Send + Sync {
    /// The rules that bind this client, none of which names a client.
    fn rules(&self) -> Guard;

    /// Whether the client may have this file as a page, without anybody being asked.
    fn shows(&self, file: &Path) -> bool;

    /// Asks the person if need be.
    fn allow(&self, purpose: FileUse) -> BoxFuture<'static, Result<()>>;

    /// The client has sent its first command to a page of this place.
    fn visited(&self, tab: TabId, place: &Place);

    /// [`Bridge::view`] would answer differently.
    fn changed(&self);
}

pub enum FileUse {
    /// The browser loads it.
    Open(PathBuf),
    /// The page of that place gets them.
    Upload(Vec<PathBuf>, Place),
    /// A download is copied there. `named`: the page chose the last part of the path.
    Save { path: PathBuf, named: bool },
}
