use clap::{Subcommand, value_parser};
use sctl_api::ops::data::RecentlyClosed;
use serde::Serialize;

use super::Browser;
use crate::{
    failure::Outcome,
    parsers::text,
    view::{View, field, moment},
};

const LIST: View = View::List {
    key: "items",
    noun: "recently closed tabs or windows",
    columns: &[
        field("SESSION", "sessionId"),
        field("TYPE", "type"),
        moment("CLOSED", "closedTime"),
        field("TABS", "tabCount"),
        field("TITLE", "title"),
        field("URL", "url"),
    ],
};

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Verb {
    /// List closed tabs and windows, newest first
    List {
        /// How many to list from each browser, up to 25 [default: 25]
        #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=25))]
        limit: Option<u8>,
    },
    /// Bring one back
    Restore {
        /// [default: what was closed last]
        #[arg(value_parser = text())]
        session_id: Option<String>,
    },
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::List { .. } => LIST,
            Self::Restore { .. } => View::Line(|result| match result["tabId"].as_u64() {
                Some(tab) => format!("restored tab {tab}"),
                None => format!("restored window {}", result["windowId"]),
            }),
        };
        browser.show::<RecentlyClosed>(self, view)
    }
}
