use clap::Subcommand;
use sctl_api::{Millis, ops::data::BrowsingData};
use serde::Serialize;

use super::{Browser, Yes};
use crate::{
    failure::Outcome,
    parsers::{choices, text},
    time,
    view::{View, listed},
};

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Verb {
    /// Clear caches, cookies, storage and the like
    Clear {
        /// What to clear, comma-separated
        #[arg(long, required = true, value_delimiter = ',', value_parser = choices::<BrowsingData>("types"))]
        types: Vec<String>,
        /// Only what is newer than this: RFC 3339, or an age such as 7d, 12h or 30m
        #[arg(long, value_name = "TIME", value_parser = time::parse_moment)]
        since: Option<Millis>,
        /// Only this origin's; repeatable. Not with downloads, formData or history
        #[arg(long = "origin", value_name = "ORIGIN", value_parser = text())]
        origins: Vec<String>,
        #[command(flatten)]
        #[serde(flatten)]
        yes: Yes,
    },
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        browser.show::<BrowsingData>(self, View::Line(|result| format!("cleared: {}", listed(&result["types"], ", "))))
    }
}
