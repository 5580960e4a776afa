use clap::{Args, Subcommand};
use sctl_api::ops::data::Bookmarks;
use serde::Serialize;

use super::{Browser, Limit};
use crate::{
    failure::Outcome,
    parsers::text,
    view::{Column, View, computed, field, listed, moment},
};

const ID: Column = field("ID", "id");
const COLUMNS: [Column; 9] = [
    ID,
    field("TYPE", "type"),
    field("TITLE", "title"),
    field("URL", "url"),
    field("PARENT", "parentId"),
    field("INDEX", "index"),
    moment("ADDED", "addedAt"),
    field("CHILDREN", "childCount"),
    computed("PATH", |node| listed(&node["path"], " / ")),
];
const FOUND: View = View::List { key: "nodes", noun: "bookmarks", columns: &COLUMNS };
const LIST: View = View::List { key: "nodes", noun: "bookmarks", columns: COLUMNS.split_at(COLUMNS.len() - 1).0 };
const MOVED: View = View::Fields(&[field("ID", "ids")]);
const REMOVED: View = View::Fields(&[field("BOOKMARKS", "bookmarks"), field("FOLDERS", "folders")]);

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Verb {
    /// List what a folder holds
    List {
        /// [default: the top-level folders]
        #[arg(long, value_name = "ID", value_parser = text())]
        folder: Option<String>,
        /// Everything below it too
        #[arg(long, conflicts_with = "limit")]
        recursive: bool,
        #[command(flatten)]
        #[serde(flatten)]
        limit: Limit,
    },
    /// Search titles and URLs
    Search {
        query: String,
        #[command(flatten)]
        #[serde(flatten)]
        limit: Limit,
    },
    /// Add a bookmark
    Add {
        url: String,
        /// [default: the URL]
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        place: Place,
    },
    /// Add a folder
    Mkdir {
        title: String,
        #[command(flatten)]
        #[serde(flatten)]
        place: Place,
    },
    /// Move bookmarks and folders, keeping their order
    Move {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// The folder to move them to
        #[arg(long, value_name = "ID")]
        folder: String,
        /// 0 is first [default: last]
        #[arg(long)]
        index: Option<u32>,
    },
    /// Change a title or a URL
    Edit {
        id: String,
        #[arg(long)]
        title: Option<String>,
        #[arg(long, value_parser = text())]
        url: Option<String>,
    },
    /// Remove bookmarks, and folders with all they hold, once the person approves
    #[serde(rename = "remove")]
    Rm {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

#[derive(Args, Serialize)]
pub struct Place {
    /// [default: Other bookmarks]
    #[arg(long, value_name = "ID", value_parser = text())]
    folder: Option<String>,
    /// 0 is first [default: last]
    #[arg(long)]
    index: Option<u32>,
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::List { .. } => LIST,
            Self::Search { .. } => FOUND,
            Self::Add { .. } | Self::Mkdir { .. } | Self::Edit { .. } => View::Fields(&[ID]),
            Self::Move { .. } => MOVED,
            Self::Rm { .. } => REMOVED,
        };
        browser.show::<Bookmarks>(self, view)
    }
}
