use clap::{Args, Subcommand};
use sctl_api::{
    Millis,
    ops::scripts::{ScriptsLogs, ScriptsRun},
};
use sctl_mcp::note;
use serde_json::{Value, json};

use super::Script;
use crate::{
    failure::Outcome,
    output, parsers,
    session::Session,
    time,
    view::{View, computed, field, moment, plain},
};

const LOG: View = View::List {
    key: "logs",
    noun: "log entries",
    columns: &[moment("TIME", "time"), field("LEVEL", "severity"), computed("MESSAGE", message)],
};

#[derive(Args)]
pub struct Scripts {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Run a background or scheduled script once, and print how it ended
    Run {
        #[command(flatten)]
        script: Script,
        /// Return once it has started
        #[arg(long, conflicts_with = "timeout")]
        no_wait: bool,
        /// How long to wait for its end, up to 4m [default: 60s]
        #[arg(long, value_name = "DURATION", value_parser = time::parse_timeout)]
        timeout: Option<i32>,
    },
    /// Print a script's newest log entries, oldest first
    Logs {
        #[command(flatten)]
        script: Script,
        /// RFC 3339, or an age such as 7d, 12h or 30m [default: 1h]
        #[arg(long, value_name = "TIME", value_parser = time::parse_moment)]
        since: Option<Millis>,
        /// The least important entries to print
        #[arg(long, value_parser = parsers::choices::<ScriptsLogs>("severity"))]
        level: Option<String>,
        /// Only entries that hold this text, in any case
        #[arg(long, value_parser = parsers::text())]
        text: Option<String>,
        /// 1 to 1000 [default: 100]
        #[arg(long, value_name = "N", value_parser = parsers::positive())]
        limit: Option<u32>,
    },
}

impl Scripts {
    pub fn run(self, session: &Session) -> Outcome {
        match self.verb {
            Verb::Run { script, no_wait, timeout } => {
                let arguments = json!({"wait": no_wait.then_some(false), "timeoutMs": timeout});
                script.run::<ScriptsRun>(session, arguments, |run| {
                    let error = run.get("error").map(|error| format!("error: {}", plain(error)));
                    output::lines([format!("status: {}", plain(&run["status"]))].into_iter().chain(error))?;
                    print_log(run, "`sctl scripts logs` has the rest")
                })
            }
            Verb::Logs { script, since, level, text, limit } => {
                let arguments = json!({"since": since, "severity": level, "text": text, "limit": limit});
                script.run::<ScriptsLogs>(session, arguments, |log| print_log(log, "raise --limit"))
            }
        }
    }
}

fn print_log(result: &Value, remedy: &str) -> Outcome {
    LOG.print(result)?;
    if result["truncated"] == true {
        note(format_args!("some entries are left out; {remedy}"));
    }
    Ok(())
}

fn message(entry: &Value) -> String {
    let fields = entry["fields"].as_array().into_iter().flatten();
    fields.fold(plain(&entry["message"]), |line, field| {
        format!("{line} {}={}", plain(&field["name"]), plain(&field["value"]))
    })
}
