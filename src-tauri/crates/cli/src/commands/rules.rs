//! Rules and Pause. The command line can tighten and look; whether it may also loosen is the daemon's decision.

use clap::{Args, Subcommand};
use sctl_api::{
    ops::trust::{Pause, Permissions, Resume, RulesAdd, RulesList, RulesRemove},
    state::RuleKind,
};
use serde_json::{Value, json};

use crate::{failure::Outcome, output, parsers, session::Session, table, time};

#[derive(Args)]
pub struct Rules {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// List site rules, and what you have granted to clients (the default)
    List,
    /// Keep agents off a site, and its titles and URLs out of their lists
    Block(Subject),
    /// Let agents read a site but not act on it
    ReadOnly(Subject),
    /// Ask before every action on a site
    Ask(Subject),
    /// Remove a site's rules (where a person can be asked, only the app can)
    Remove(Subject),
}

#[derive(Args)]
struct Subject {
    /// A host or URL, or '*.example.com' for a whole domain
    site: String,
    /// Only for the client with this label [default: all clients]
    #[arg(long, value_name = "LABEL", value_parser = parsers::text())]
    client: Option<String>,
}

impl Rules {
    pub fn run(self, session: &Session) -> Outcome {
        let add = |Subject { site, client }, kind: RuleKind| {
            let arguments = json!({"site": site, "client": client, "kind": kind});
            session.run::<RulesAdd>(arguments, |rule| output::line(format!("added {rule}")))
        };
        match self.verb.unwrap_or(Verb::List) {
            Verb::List => session.run::<RulesList>(Value::Null, print),
            Verb::Block(subject) => add(subject, RuleKind::Blocked),
            Verb::ReadOnly(subject) => add(subject, RuleKind::ReadOnly),
            Verb::Ask(subject) => add(subject, RuleKind::Ask),
            Verb::Remove(Subject { site, client }) => {
                session.run::<RulesRemove>(json!({"site": site, "client": client}), |rules| match &rules.removed[..] {
                    [] => output::line("(no such rules)"),
                    removed => output::lines(removed.iter().map(|rule| format!("removed {rule}"))),
                })
            }
        }
    }
}

fn print(Permissions { rules, grants }: Permissions) -> Outcome {
    let rules =
        rules.into_iter().map(|rule| vec![rule.site, rule.kind.to_string(), rule.client.unwrap_or("(all)".into())]);
    table::print("rules", &["SITE", "RULE", "CLIENT"], rules)?;
    if grants.is_empty() {
        return Ok(());
    }
    output::line("")?;
    let grants = grants.into_iter().map(|grant| {
        let expires = grant.expires_at.map_or("never".into(), time::local_millis);
        vec![grant.client, grant.privilege.to_string(), time::local_millis(grant.last_used_at), expires]
    });
    table::print("grants", &["CLIENT", "MAY", "LAST USED", "EXPIRES"], grants)
}

pub fn pause(session: &Session) -> Outcome {
    session.run::<Pause>(Value::Null, |_| {
        output::line("agents are paused; resume them in the app or the extension's popup")
    })
}

pub fn resume(session: &Session) -> Outcome {
    session.run::<Resume>(Value::Null, |_| output::line("agents are resumed"))
}
