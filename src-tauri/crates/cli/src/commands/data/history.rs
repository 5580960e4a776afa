use clap::{Args, Subcommand};
use sctl_api::{Millis, ops::data::History};
use serde::Serialize;

use super::{Browser, DoomedUrls, Limit, Yes};
use crate::{
    failure::Outcome,
    time,
    view::{View, field, moment},
};

const PAGES: View = View::List {
    key: "items",
    noun: "history",
    columns: &[
        field("URL", "url"),
        field("TITLE", "title"),
        moment("LAST VISIT", "lastVisitTime"),
        field("VISITS", "visitCount"),
    ],
};
const VISITS: View = View::List {
    key: "visits",
    noun: "visits",
    columns: &[moment("VISITED", "visitTime"), field("SOURCE", "transition")],
};
const REMOVED: View = View::Fields(&[field("URL", "urls")]);

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Verb {
    /// Search visited pages, newest first
    Search {
        /// [default: all pages]
        text: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        span: Span,
        #[command(flatten)]
        #[serde(flatten)]
        limit: Limit,
    },
    /// List the visits to one page
    Visits {
        url: String,
        #[command(flatten)]
        #[serde(flatten)]
        limit: Limit,
    },
    /// Delete every visit to these pages
    Rm(DoomedUrls),
    /// Delete all history, or that of a span of time
    Clear {
        #[command(flatten)]
        #[serde(flatten)]
        span: Span,
        #[command(flatten)]
        #[serde(flatten)]
        yes: Yes,
    },
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    /// From this time: RFC 3339, or an age such as 7d, 12h or 30m
    #[arg(long = "since", value_name = "TIME", value_parser = time::parse_moment)]
    start_time: Option<Millis>,
    /// Up to this time
    #[arg(long = "until", value_name = "TIME", value_parser = time::parse_moment)]
    end_time: Option<Millis>,
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::Search { .. } => PAGES,
            Self::Visits { .. } => VISITS,
            Self::Rm(_) => REMOVED,
            Self::Clear { .. } => View::Line(|result| {
                if result["all"] == true { "cleared all history" } else { "cleared the history in that range" }.into()
            }),
        };
        browser.show::<History>(self, view)
    }
}
