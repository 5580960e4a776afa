use clap::{Args, Subcommand};
use sctl_api::ops::data::Downloads;
use serde::Serialize;

use super::{Browser, Limit, Yes};
use crate::{
    failure::Outcome,
    parsers::{choices, text},
    view::{View, computed, field, moment},
};

const LIST: View = View::List {
    key: "items",
    noun: "downloads",
    columns: &[
        field("ID", "id"),
        field("STATE", "state"),
        field("RECEIVED", "bytesReceived"),
        computed("TOTAL", |item| item["totalBytes"].as_u64().map_or("unknown".into(), |total| total.to_string())),
        moment("STARTED", "startTime"),
        field("EXISTS", "exists"),
        field("FILE", "filename"),
        field("URL", "url"),
    ],
};

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Verb {
    /// List downloads, newest first
    List {
        #[arg(long, value_parser = choices::<Downloads>("state"))]
        state: Option<String>,
        /// Only those with this in their URL or file name
        #[arg(long)]
        query: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        limit: Limit,
    },
    /// Download a URL into the browser's download folder, overwriting nothing
    Start {
        url: String,
        /// Relative to that folder
        #[arg(long, value_name = "PATH", value_parser = text())]
        filename: Option<String>,
    },
    /// Pause a download
    Pause { id: u32 },
    /// Resume a download
    Resume { id: u32 },
    /// Show a download in the file manager
    Show { id: u32 },
    /// Cancel a download
    Cancel(Confirmed),
    /// Delete a download's file, and keep its record
    DeleteFile(Confirmed),
    /// Erase the records of downloads, and keep their files
    Erase {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<u32>,
        #[command(flatten)]
        #[serde(flatten)]
        yes: Yes,
    },
}

#[derive(Args, Serialize)]
pub struct Confirmed {
    id: u32,
    #[command(flatten)]
    #[serde(flatten)]
    yes: Yes,
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::List { .. } => LIST,
            Self::Start { .. } => View::Line(|result| format!("started download {}", result["id"])),
            Self::Pause { .. } => View::Line(|result| format!("paused download {}", result["id"])),
            Self::Resume { .. } => View::Line(|result| format!("resumed download {}", result["id"])),
            Self::Show { .. } => View::Line(|result| format!("showed download {}", result["id"])),
            Self::Cancel(_) => View::Line(|result| format!("cancelled download {}", result["id"])),
            Self::DeleteFile(_) => View::Line(|result| format!("deleted the file of download {}", result["id"])),
            Self::Erase { .. } => {
                View::Line(|result| format!("erased {} download records", result["ids"].as_array().map_or(0, Vec::len)))
            }
        };
        browser.show::<Downloads>(self, view)
    }
}
