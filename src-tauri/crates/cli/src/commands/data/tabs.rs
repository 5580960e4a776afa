use clap::{Args, Subcommand};
use sctl_api::{
    TabId, WindowId,
    ops::{
        data::TabsManage,
        tabs::{TabsActivate, TabsClose, TabsList, TabsOpen},
    },
};
use serde::Serialize;
use serde_json::json;

use super::Browser;
use crate::{
    failure::Outcome,
    parsers::positive,
    view::{Column, View, computed, field, plain},
};

pub const TAB_IDS: View = View::Fields(&[field("TAB ID", "tabIds")]);
const TAB_ID: Column = field("TAB ID", "tabId");
pub const WINDOW_ID: Column = field("WINDOW ID", "windowId");

const LIST: View = View::List {
    key: "tabs",
    noun: "tabs",
    columns: &[
        TAB_ID,
        WINDOW_ID,
        field("ACTIVE", "active"),
        field("PINNED", "pinned"),
        computed(
            "TITLE",
            |tab| if tab["blocked"] == true { "(blocked by a rule)".into() } else { plain(&tab["title"]) },
        ),
        field("URL", "url"),
        computed("HELD BY", crate::commands::claims::held_by),
    ],
};

#[derive(Subcommand)]
pub enum Verb {
    /// List open tabs
    List(InWindow),
    /// Open a URL in a new tab
    Open {
        url: String,
        /// The window to open it in [default: the one last focused]
        #[arg(long, value_name = "ID", value_parser = positive())]
        window: Option<WindowId>,
        /// Leave the current tab in front
        #[arg(long)]
        background: bool,
    },
    /// Close tabs: all of them, or none if one is unknown
    Close(TabIds),
    /// Bring a tab to the front, and focus its window
    Activate { tab_id: TabId },
    #[command(flatten)]
    Manage(Manage),
}

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Manage {
    /// Move tabs within their window, or to another
    Move {
        #[command(flatten)]
        #[serde(flatten)]
        tabs: TabIds,
        /// The window to move them to
        #[arg(long = "window", value_name = "ID", value_parser = positive())]
        window_id: Option<WindowId>,
        /// 0 is first [default: -1, which is last]
        #[arg(long, allow_negative_numbers = true)]
        index: Option<i32>,
    },
    /// Pin tabs
    Pin(TabIds),
    /// Unpin tabs
    Unpin(TabIds),
    /// Mute tabs
    Mute(TabIds),
    /// Unmute tabs
    Unmute(TabIds),
    /// Reload tabs
    Reload {
        #[command(flatten)]
        #[serde(flatten)]
        tabs: TabIds,
        /// Fetch everything afresh
        #[arg(long)]
        bypass_cache: bool,
    },
    /// Copy a tab, and print the copy's ID
    Duplicate { tab_id: TabId },
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TabIds {
    #[arg(required = true, value_name = "TAB_ID")]
    tab_ids: Vec<TabId>,
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InWindow {
    /// Only this window's
    #[arg(long = "window", value_name = "ID", value_parser = positive())]
    window_id: Option<WindowId>,
}

impl super::Verb for Verb {
    const ARRANGES_TABS: bool = true;

    fn run(self, browser: &Browser) -> Outcome {
        const ONE: View = View::Fields(&[TAB_ID]);
        match self {
            Self::List(window) => browser.show::<TabsList>(window, LIST),
            Self::Open { url, window, background } => {
                browser.show::<TabsOpen>(json!({"url": url, "windowId": window, "background": background}), ONE)
            }
            Self::Close(tabs) => browser.show::<TabsClose>(tabs, TAB_IDS),
            Self::Activate { tab_id } => {
                browser.show::<TabsActivate>(json!({"tabId": tab_id}), View::Fields(&[TAB_ID, WINDOW_ID]))
            }
            Self::Manage(copy @ Manage::Duplicate { .. }) => browser.show::<TabsManage>(copy, ONE),
            Self::Manage(action) => browser.show::<TabsManage>(action, TAB_IDS),
        }
    }
}
