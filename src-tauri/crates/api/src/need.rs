use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Result, TabId, WindowId};

/// What an operation asks of the person's trust, worked out from its arguments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Need {
    /// Looks at sctl itself or tightens it, and touches no browser. Only these run while agents are paused.
    Local,
    /// Lists or arranges tabs and windows.
    Free,
    /// Moves, groups or marks these tabs. Only another owner's claim stops that.
    Arrange(Vec<TabId>),
    /// Likewise, for the members of this group.
    ArrangeGroup(u32),
    /// Loads this URL.
    Open(String),
    /// Takes the tab away from the page that it shows, without reading that page.
    Leave,
    /// Reads the tab's page.
    Read,
    /// Sends input to the tab's page, or runs script in it.
    Act,
    /// Closes these tabs, which is free only for the client's own.
    Close(Vec<TabId>),
    /// Closes all tabs of these windows.
    CloseWindows(Vec<WindowId>),
    /// Loads the pages of these tabs again, without reading them. Only a rule stops that.
    Reload(Vec<TabId>),
    /// Looks up or changes what the browser has noted about these URLs. A blocked site's are out of reach.
    Mention(Vec<String>),
    /// Deletes data throughout this URL's registrable domain, or of every site, and cannot spare one with a rule.
    Sweep(Option<String>),
    Personal(DataKind),
    /// Reaches the sign-ins of the site at this URL, or of every site.
    Credentials(Option<String>),
    /// Reaches the sign-ins of this domain and its subdomains.
    DomainCredentials(String),
    /// Reaches the sign-ins of the site that the tab shows.
    PageCredentials,
    /// Works on the tab in ways that no rule could be applied to, so its site must have none.
    Unruled,
    /// Fills this field of the stored login with this label into the tab's page.
    Login(String, crate::ops::vault::Field),
    /// Hands these files to the tab's page.
    Files(Vec<PathBuf>),
    /// Destroys data. `action` completes "The client may …", `confirmed` is the call's `confirm` argument, and the
    /// lines say what will go.
    Destructive {
        action: &'static str,
        confirmed: bool,
        lines: Vec<String>,
    },
    /// Needs the person every time, under every policy. Its handler previews what will happen.
    Always,
}

/// A kind of personal data, which is granted as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum DataKind {
    Tabs,
    Clipboard,
    History,
    Bookmarks,
    ReadingList,
    Downloads,
    RecentlyClosed,
    Extensions,
}

/// Where a loaded document is from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Location {
    /// As committed by the browser, never as page script reports it.
    pub url: String,
    /// For `about:` and `data:` documents, the URL or origin of the document that made them, if one did.
    pub maker: Option<String>,
}

impl Location {
    pub fn at(url: impl Into<String>) -> Self {
        Self { url: url.into(), maker: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FrameUse {
    /// Include it in a snapshot, in `changes` or in a screenshot. A refusal leaves it out and is no error.
    See,
    /// Send input to it.
    Act,
    /// Run script in it.
    Script,
}

/// The guard, as the page engine sees it. A page can move at any moment, so the engine checks each document just
/// before it reads it or sends it input.
///
/// The engine returns a refusal unchanged, and only from a point where it has sent no input: the pipeline may ask
/// the person and run the call again.
pub trait Gate: Send + Sync {
    /// May this call work on the main document at `page`?
    fn page(&self, page: &Location) -> Result<()>;

    /// May the content of this main document be shown? For what is gathered after an action. It never asks.
    fn shows(&self, page: &Location) -> bool;

    fn frame(&self, page: &Location, frame: &Location, purpose: FrameUse) -> Result<()>;

    /// Whether any rule holds for this client on that site.
    fn has_rule(&self, location: &Location) -> bool;

    /// May this call load this URL, or hand over the file that it names?
    fn url(&self, url: &str) -> Result<()>;

    /// May this call reach personal data that its arguments did not show, as a middle click in a field pastes?
    fn personal(&self, kind: DataKind) -> Result<()>;
}
