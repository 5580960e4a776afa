//! Commands on a browser's tabs, windows and data. A noun's verbs serialize to its tool's arguments.

pub mod bookmarks;
pub mod browsing_data;
pub mod cookies;
pub mod downloads;
pub mod extensions;
pub mod groups;
pub mod history;
pub mod reading_list;
pub mod recent;
pub mod tabs;
pub mod windows;

use clap::{Args, Subcommand, value_parser};
use sctl_api::Operation;
use serde::Serialize;
use serde_json::json;

use super::browsers::BrowserFlag;
use crate::{
    failure::Outcome,
    session::{Session, joined},
    view::View,
};

pub trait Verb: Subcommand {
    const ARRANGES_TABS: bool = false;

    fn run(self, browser: &Browser) -> Outcome;
}

#[derive(Args)]
pub struct Noun<V: Verb> {
    #[command(subcommand)]
    verb: V,
    #[command(flatten)]
    flag: BrowserFlag,
    /// Take over the tabs that other agents hold and are idle in
    #[arg(long, global = true, hide = !V::ARRANGES_TABS)]
    steal: bool,
}

impl<V: Verb> Noun<V> {
    pub fn run(self, session: &Session) -> Outcome {
        self.verb.run(&Browser { session, name: self.flag.browser, steal: self.steal })
    }
}

/// The session, and the browser that was named, if any.
pub struct Browser<'a> {
    session: &'a Session,
    name: Option<String>,
    steal: bool,
}

impl Browser<'_> {
    fn show<O: Operation>(&self, arguments: impl Serialize, view: View) -> Outcome {
        let mut common = json!({"browser": self.name});
        if self.steal {
            common["steal"] = true.into();
        }
        let result = self.session.call::<O>(joined(arguments, common)?)?.output()?;
        self.session.format.show(&result, || view.print(&result))
    }
}

#[derive(Args, Serialize)]
pub struct Limit {
    /// How many to list from each browser, up to 1000 [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1000))]
    limit: Option<u16>,
}

#[derive(Args, Serialize)]
pub struct Yes {
    /// Confirm that this is meant. Without it nothing happens
    #[arg(long)]
    #[serde(rename = "confirm")]
    yes: bool,
}

#[derive(Args, Serialize)]
pub struct DoomedUrls {
    #[arg(required = true, value_name = "URL")]
    urls: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    yes: Yes,
}
