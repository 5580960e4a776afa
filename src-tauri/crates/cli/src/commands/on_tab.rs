//! What the commands that work in one tab share.

use clap::Args;
use sctl_api::{Operation, Reply, TabId};
use serde::Serialize;
use serde_json::{Value, json};

use super::{browsers::BrowserFlag, page::report};
use crate::{
    failure::Outcome,
    parsers::positive,
    session::{Session, joined},
    time,
};

#[derive(Args)]
pub struct TabFlags {
    #[command(flatten)]
    browser: BrowserFlag,
    /// The tab [default: the active tab of the window last focused]
    #[arg(long, global = true, value_name = "ID", value_parser = positive())]
    tab: Option<TabId>,
    /// How long it may take, such as 500ms or 1m30s [default: 10s, or 30s to load, read or picture a page]
    #[arg(long, global = true, value_name = "DURATION", value_parser = time::parse_timeout)]
    timeout: Option<i32>,
    /// Take the tab over if another agent holds it and is idle
    #[arg(long, global = true)]
    steal: bool,
}

impl TabFlags {
    pub fn on(self, session: &Session) -> Tab<'_> {
        Tab {
            session,
            common: json!({"browser": self.browser.browser, "tabId": self.tab, "timeoutMs": self.timeout, "steal": self.steal}),
        }
    }
}

/// The session, and the arguments that say which tab.
pub struct Tab<'a> {
    pub session: &'a Session,
    pub common: Value,
}

impl Tab<'_> {
    pub fn call<O: Operation>(&self, own: impl Serialize) -> Outcome<Reply> {
        self.session.call::<O>(joined(own, &self.common)?)
    }

    pub fn run<O: Operation>(&self, own: impl Serialize, describe: impl FnOnce(O::Output) -> Outcome) -> Outcome {
        let reply = self.call::<O>(own)?;
        let result: Value = reply.output()?;
        self.session.format.show(&result, || match result["withheld"].as_str() {
            Some(why) => report::withheld(reply.output()?, why),
            None => describe(reply.output()?),
        })
    }
}
