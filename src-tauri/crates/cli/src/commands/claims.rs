use clap::{ArgGroup, Args};
use sctl_api::{
    TabId,
    ops::claims::{ClaimsList, ClaimsReset, Holder, TabsRelease},
};
use serde_json::{Value, json};

use super::browsers::BrowserFlag;
use crate::{failure::Outcome, output, parsers::positive, session::Session, table};

#[derive(Args)]
#[command(group(ArgGroup::new("which").required(true)))]
pub struct Release {
    /// The tab to release
    #[arg(group = "which", value_name = "TAB_ID", value_parser = positive())]
    tab: Option<TabId>,
    /// Release every tab that you hold
    #[arg(long, group = "which")]
    mine: bool,
    /// Start afresh after INVALID_CLAIMS
    #[arg(long, group = "which")]
    reset: bool,
    #[command(flatten)]
    browser: BrowserFlag,
}

impl Release {
    pub fn run(self, session: &Session) -> Outcome {
        if self.reset {
            return session.run::<ClaimsReset>(Value::Null, |reset| {
                output::line(match reset.discarded {
                    true => "discarded the unreadable claims",
                    false => "nothing to discard: the stored claims can be read",
                })
            });
        }
        let arguments = json!({"tabId": self.tab, "mine": self.mine, "browser": self.browser.browser});
        session.run::<TabsRelease>(arguments, |result| match &result.released[..] {
            [] => output::line("nothing to release"),
            tabs => output::lines(tabs.iter().map(|tab| format!("released tab {tab}"))),
        })
    }
}

pub fn list(session: &Session) -> Outcome {
    session.run::<ClaimsList>(Value::Null, |listing| {
        let rows = listing.claims.into_iter().map(|claim| {
            let (name, idle) = (name(&claim.holder), idle(&claim.holder));
            vec![claim.tab_id.to_string(), claim.browser, name, claim.holder.owner, idle]
        });
        table::print("claims", &["TAB ID", "BROWSER", "HELD BY", "OWNER", "IDLE"], rows)
    })
}

/// The cell of a tab list.
pub fn held_by(tab: &Value) -> String {
    let holder = serde_json::from_value::<Holder>(tab["holder"].clone());
    holder.map(|holder| format!("{}, {}", name(&holder), idle(&holder))).unwrap_or_default()
}

fn name(holder: &Holder) -> String {
    format!("{}{}", holder.label, if holder.mine { " (you)" } else { "" })
}

fn idle(holder: &Holder) -> String {
    format!("{} min", holder.idle_minutes)
}
