use clap::{ArgAction, Subcommand};
use sctl_api::ops::data::ReadingList;
use serde::Serialize;
use serde_json::json;

use super::{Browser, DoomedUrls, Limit};
use crate::{
    failure::Outcome,
    session::joined,
    view::{Column, View, field, moment},
};

const URL: Column = field("URL", "url");
const URLS: Column = field("URL", "urls");
const TITLE: Column = field("TITLE", "title");
const READ: Column = field("READ", "read");
const LIST: View = View::List {
    key: "entries",
    noun: "entries",
    columns: &[URL, TITLE, READ, moment("ADDED", "createdAt"), moment("UPDATED", "updatedAt")],
};

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Verb {
    /// List entries, newest first
    List {
        /// Only those that have been read
        #[arg(long, conflicts_with = "unread")]
        #[serde(skip)]
        read: bool,
        /// Only those that have not
        #[arg(long)]
        #[serde(skip)]
        unread: bool,
        #[command(flatten)]
        #[serde(flatten)]
        limit: Limit,
    },
    /// Add an entry
    Add {
        url: String,
        /// [default: the URL]
        #[arg(long)]
        title: Option<String>,
    },
    /// Mark entries as read
    MarkRead {
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
        /// Mark them as unread instead
        #[arg(long = "unread", action = ArgAction::SetFalse)]
        read: bool,
    },
    /// Remove entries
    Rm(DoomedUrls),
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::List { read, unread, .. } => {
                let filter = json!({"read": (read || unread).then_some(read)});
                return browser.show::<ReadingList>(joined(self, filter)?, LIST);
            }
            Self::Add { .. } => View::Fields(&[URL, TITLE]),
            Self::MarkRead { .. } => View::Fields(&[URLS, READ]),
            Self::Rm(_) => View::Fields(&[URLS]),
        };
        browser.show::<ReadingList>(self, view)
    }
}
