//! The debug tools. A command's flags serialize to its operation's arguments.

mod report;
mod request;

use clap::{Args, Subcommand, value_parser};
use sctl_api::ops::debug as ops;
use serde::Serialize;
use serde_json::json;

use super::on_tab::TabFlags;
use crate::{
    failure::Outcome,
    parsers::{choices, text},
    session::Session,
};

#[derive(Args)]
pub struct Debug {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    tab: TabFlags,
}

#[derive(Subcommand)]
enum Verb {
    /// Keep the tab attached, and so recording, until stopped or 60 minutes after the last debug command
    Start,
    /// Let the tab be detached when idle again. Its records stay until then
    Stop {
        /// Every tab of the browser
        #[arg(long, conflicts_with = "tab")]
        all: bool,
    },
    /// Count the records of every attached tab, or of --tab
    Status,
    /// List console messages, exceptions and the browser's own errors, oldest first
    Console(Console),
    /// List the requests made since the tab was attached, oldest first
    Network(Network),
    /// Show a request's headers, cookies included, its timing and its bodies
    Request {
        /// From `sctl debug network`
        #[arg(value_parser = value_parser!(u64).range(1..))]
        id: u64,
        /// Also show the first MiB of the response
        #[arg(long)]
        body: bool,
    },
    /// Forget the tab's records
    Clear,
}

#[derive(Args, Serialize)]
struct Console {
    /// The lowest level to list
    #[arg(long, value_parser = choices::<ops::DebugConsole>("level"))]
    level: Option<String>,
    /// Only messages from this source
    #[arg(long, value_parser = choices::<ops::DebugConsole>("source"))]
    source: Option<String>,
    /// Only messages that hold this text, in any case
    #[arg(long)]
    text: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Args, Serialize)]
struct Network {
    /// Only requests whose URL holds this text
    #[arg(long, value_name = "TEXT")]
    url: Option<String>,
    /// Only requests with this method
    #[arg(long, value_parser = text())]
    method: Option<String>,
    /// A code such as 404, or a class such as 4xx
    #[arg(long, value_parser = text())]
    status: Option<String>,
    /// Only requests of this type
    #[arg(long = "type", value_name = "TYPE", value_parser = choices::<ops::DebugNetwork>("type"))]
    #[serde(rename = "type")]
    kind: Option<String>,
    /// Only network failures, not 4xx or 5xx
    #[arg(long)]
    failed: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Args, Serialize)]
struct Paging {
    /// Only records after an earlier result's `next`
    #[arg(long, value_name = "CURSOR", value_parser = text())]
    after: Option<String>,
    /// The most records to list [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    limit: Option<u32>,
}

impl Debug {
    pub fn run(self, session: &Session) -> Outcome {
        let tab = self.tab.on(session);
        match self.verb {
            Verb::Start => tab.run::<ops::DebugStart>(json!({}), report::started),
            Verb::Stop { all } => tab.run::<ops::DebugStop>(json!({"all": all}), report::stopped),
            Verb::Status => tab.run::<ops::DebugStatus>(json!({}), report::statuses),
            Verb::Console(filter) => tab.run::<ops::DebugConsole>(filter, report::console),
            Verb::Network(filter) => tab.run::<ops::DebugNetwork>(filter, report::network),
            Verb::Request { id, body } => tab.run::<ops::DebugRequest>(json!({"id": id, "body": body}), request::print),
            Verb::Clear => tab.run::<ops::DebugClear>(json!({}), report::cleared),
        }
    }
}
