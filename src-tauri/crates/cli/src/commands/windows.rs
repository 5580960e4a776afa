use clap::{Args, Subcommand};
use sctl_api::ops::tabs::{WindowInfo, WindowsList};
use serde_json::json;

use super::browsers::{BrowserFlag, list_merged};
use crate::{failure::Outcome, session::Session, table::Row};

#[derive(Args)]
pub struct Windows {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    target: BrowserFlag,
}

#[derive(Subcommand)]
enum Verb {
    /// List browser windows
    List,
}

impl Windows {
    pub fn run(self, session: &Session) -> Outcome {
        match self.verb {
            Verb::List => list_merged::<WindowsList>(
                session,
                json!({"browser": self.target.browser}),
                ("windows", &["WINDOW ID", "FOCUSED", "STATE", "TABS"]),
                |listing| listing.windows.into_iter().map(row).collect(),
            ),
        }
    }
}

fn row(window: WindowInfo) -> Row {
    vec![window.window_id.to_string(), window.focused.to_string(), window.state, window.tab_count.to_string()]
}
