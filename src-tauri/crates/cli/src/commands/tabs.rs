use clap::{Args, Subcommand, value_parser};
use sctl_api::{
    TabId, WindowId,
    ops::tabs::{TabInfo, TabsActivate, TabsClose, TabsList, TabsOpen},
};
use serde_json::json;

use super::browsers::{BrowserFlag, list_merged};
use crate::{
    failure::Outcome,
    session::Session,
    table::{self, Row},
};

#[derive(Args)]
pub struct Tabs {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    target: BrowserFlag,
}

#[derive(Subcommand)]
enum Verb {
    /// List open tabs
    List {
        /// Only this window's
        #[arg(long, value_name = "ID", value_parser = value_parser!(WindowId).range(1..))]
        window: Option<WindowId>,
    },
    /// Open a URL in a new tab
    Open {
        url: String,
        /// The window to open it in [default: the one last focused]
        #[arg(long, value_name = "ID", value_parser = value_parser!(WindowId).range(1..))]
        window: Option<WindowId>,
        /// Leave the current tab in front
        #[arg(long)]
        background: bool,
    },
    /// Close tabs: all of them, or none if one is unknown
    Close {
        #[arg(required = true, value_name = "TAB_ID")]
        tab_ids: Vec<TabId>,
    },
    /// Bring a tab to the front, and focus its window
    Activate { tab_id: TabId },
}

impl Tabs {
    pub fn run(self, session: &Session) -> Outcome {
        let browser = self.target.browser;
        let print_ids = |ids: &[TabId]| table::print("tabs", &["TAB ID"], ids.iter().map(|id| vec![id.to_string()]));
        match self.verb {
            Verb::List { window } => list_merged::<TabsList>(
                session,
                json!({"browser": browser, "windowId": window}),
                ("tabs", &["TAB ID", "WINDOW ID", "ACTIVE", "PINNED", "TITLE", "URL"]),
                |listing| listing.tabs.into_iter().map(row).collect(),
            ),
            Verb::Open { url, window, background } => session.run::<TabsOpen>(
                json!({"browser": browser, "url": url, "windowId": window, "background": background}),
                |opened| print_ids(&[opened.tab_id]),
            ),
            Verb::Close { tab_ids } => session
                .run::<TabsClose>(json!({"browser": browser, "tabIds": tab_ids}), |closed| print_ids(&closed.tab_ids)),
            Verb::Activate { tab_id } => {
                session.run::<TabsActivate>(json!({"browser": browser, "tabId": tab_id}), |tab| {
                    table::print(
                        "tabs",
                        &["TAB ID", "WINDOW ID"],
                        [vec![tab.tab_id.to_string(), tab.window_id.to_string()]],
                    )
                })
            }
        }
    }
}

fn row(tab: TabInfo) -> Row {
    vec![
        tab.tab_id.to_string(),
        tab.window_id.to_string(),
        tab.active.to_string(),
        tab.pinned.to_string(),
        if tab.blocked { "(blocked by a rule)".into() } else { tab.title },
        tab.url,
    ]
}
