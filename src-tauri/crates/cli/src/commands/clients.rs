use clap::{Args, Subcommand};
use sctl_api::{ToolSet, text};
use sctl_clients::{Change, ClientStatus};
use sctl_mcp::note;

use crate::{
    failure::Outcome,
    output,
    session::Session,
    table::{self, Row},
};

#[derive(Args)]
pub struct Clients {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// List the AI clients that sctl knows, and whether each has it (the default)
    List,
    /// Write sctl into a client's MCP configuration, or bring its entry up to date
    Add {
        /// As in the CLIENT column of `sctl clients`
        client: String,
        #[command(flatten)]
        sets: Sets,
    },
    /// Take sctl out of a client's MCP configuration
    Remove {
        /// As in the CLIENT column of `sctl clients`
        client: String,
    },
    /// Print a configuration to paste into any other client
    Config(Sets),
}

#[derive(Args)]
struct Sets {
    /// The tool sets, as for `sctl mcp` [default: compact, with debug for a coding client]
    #[arg(long, value_name = "SETS", value_delimiter = ',', value_parser = sctl_mcp::parse_tool_set)]
    tools: Vec<ToolSet>,
}

impl Clients {
    pub fn run(self, session: &Session) -> Outcome {
        let clients = sctl_clients::Clients::new(&session.data_dir, &session.address)?;
        match self.verb.unwrap_or(Verb::List) {
            Verb::List => {
                let list = clients.list();
                session.format.show(&list, || print(&list))
            }
            Verb::Add { client, sets } => {
                report(session, &clients.add(&client, &sets.tools)?, ["added sctl to", "sctl is already in"])
            }
            Verb::Remove { client } => {
                report(session, &clients.remove(&client)?, ["removed sctl from", "sctl is not in"])
            }
            Verb::Config(sets) => output::write(&(output::harmless_json(&clients.configuration(&sets.tools)) + "\n")),
        }
    }
}

fn print(clients: &[ClientStatus]) -> Outcome {
    table::print("clients", &["CLIENT", "NAME", "STATUS", "TOOLS", "FILE"], clients.iter().map(row))?;
    for ClientStatus { id, unreadable, stale, .. } in clients {
        let stale = stale.as_ref().map(|why| format!("{why}; run `sctl clients add {id}`"));
        if let Some(why) = unreadable.as_ref().or(stale.as_ref()) {
            note(format_args!("{id}: {}", text::printable(why)));
        }
    }
    Ok(())
}

fn row(client: &ClientStatus) -> Row {
    let status = match client {
        ClientStatus { unreadable: Some(_), .. } => "unreadable",
        ClientStatus { stale: Some(_), .. } => "stale",
        ClientStatus { configured: true, .. } => "configured",
        ClientStatus { installed: true, .. } => "installed",
        _ => "not found",
    };
    let tools = sctl_clients::tool_list(&client.tools);
    vec![client.id.clone(), client.name.clone(), status.into(), tools, client.file.display().to_string()]
}

fn report(session: &Session, change: &Change, [changed, unchanged]: [&str; 2]) -> Outcome {
    session.format.show(change, || {
        let file = change.file.display();
        if !change.changed {
            return output::line(format!("{unchanged} {file}"));
        }
        output::line(format!("{changed} {file}; restart the client"))?;
        output::lines(change.backup.iter().map(|backup| format!("the old file is kept as {}", backup.display())))
    })
}
