//! Saved flows. Only saving needs the daemon, which remembers agents' recent steps.

use std::ops::RangeInclusive;

use clap::{Args, Subcommand};
use sctl_api::ops::flow::{FlowsRecent, FlowsSave, RecentStep, RecentSteps, SavedFlow};
use sctl_flow::Flow;
use sctl_mcp::note;
use serde_json::{Value, json};

use crate::{
    failure::{Failure, Outcome},
    output, parsers,
    session::Session,
    table, time,
};

#[derive(Args)]
pub struct Flows {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// List saved flows, which `sctl run <NAME>` runs (the default)
    List,
    /// List what agents have done to pages since sctl started
    Recent,
    /// Save recent steps as a flow: by default, all that the last agent did in its last tab
    Save(Save),
    /// Print a saved flow's file
    Export { name: String },
    /// Delete a saved flow
    Delete { name: String },
    /// Print the JSON Schema of flow files
    Schema,
}

#[derive(Args)]
struct Save {
    name: String,
    /// These steps of `sctl flows recent`, such as 3-7,9
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = range, conflicts_with_all = ["client", "last"])]
    steps: Vec<RangeInclusive<u32>>,
    /// The steps of the client with this label
    #[arg(long, value_name = "LABEL", value_parser = parsers::text())]
    client: Option<String>,
    /// That client's last N steps, in whichever tabs
    #[arg(long, value_name = "N", value_parser = parsers::positive())]
    last: Option<u32>,
    /// Take the place of a flow with this name
    #[arg(long)]
    replace: bool,
}

fn range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let bounds = first.trim().parse().ok().zip(last.trim().parse().ok()).filter(|(first, last)| first <= last);
    bounds.map(|(first, last)| first..=last).ok_or("give an ID or a range, such as 3-7")
}

impl Flows {
    pub fn run(self, session: &Session) -> Outcome {
        let saved = sctl_store::Flows::of(&session.data_dir);
        match self.verb.unwrap_or(Verb::List) {
            Verb::List => {
                let describe = |(name, at): (String, _)| Flow::describe_file(&name, at, saved.read(&name));
                let flows: Vec<_> = saved.list().into_iter().map(describe).collect();
                session.format.show(&json!({ "flows": flows }), || print_flows(flows))
            }
            Verb::Recent => session.run::<FlowsRecent>(Value::Null, |recent| print_steps(recent.steps)),
            Verb::Save(save) => save.run(session),
            Verb::Export { name } => {
                let (flow, _) = Flow::load(&saved.read(&name)?).map_err(Failure::local)?;
                output::write(&output::harmless_json(&flow.to_file()))
            }
            Verb::Delete { name } => {
                saved.remove(&name)?;
                session.format.show(&json!({ "deleted": name }), || output::line(format!("deleted {name}")))
            }
            Verb::Schema => output::write(sctl_flow::SCHEMA),
        }
    }
}

impl Save {
    fn run(self, session: &Session) -> Outcome {
        let RecentSteps { steps } = session.call::<FlowsRecent>(Value::Null)?.output()?;
        let arguments = json!({"name": self.name, "steps": self.choose(&steps)?, "replace": self.replace});
        session.run::<FlowsSave>(arguments, |SavedFlow { name, steps, warnings, .. }| {
            output::lines(steps.iter().enumerate().map(|(index, step)| format!("{:>3}. {step}", index + 1)))?;
            warnings
                .iter()
                .for_each(|warning| note(format_args!("warning: step {}: {}", warning.step, warning.message)));
            output::line(format!("saved {name}"))
        })
    }

    fn choose(&self, recent: &[RecentStep]) -> Outcome<Vec<u32>> {
        if !self.steps.is_empty() {
            // The ends go along, for the daemon to refuse one that it does not have.
            let ends = self.steps.iter().flat_map(|range| [*range.start(), *range.end()]);
            let ids = recent.iter().map(|step| step.id).filter(|id| self.steps.iter().any(|range| range.contains(id)));
            return Ok(ids.chain(ends).collect());
        }
        let newest = recent.iter().rfind(|step| self.client.as_ref().is_none_or(|client| step.client == *client));
        let newest =
            newest.ok_or_else(|| Failure::local("there are no such recent steps; `sctl flows recent` lists them"))?;
        let own = recent.iter().rev().filter(|step| step.client == newest.client);
        Ok(match self.last {
            Some(count) => own.take(count as usize).map(|step| step.id).collect(),
            None => own.filter(|step| step.tab_id == newest.tab_id).map(|step| step.id).collect(),
        })
    }
}

fn print_flows(flows: Vec<SavedFlow>) -> Outcome {
    let row = |flow: SavedFlow| {
        let about = flow.problem.or(flow.origin).unwrap_or_default();
        vec![flow.name, flow.steps.len().to_string(), time::local_millis(flow.saved_at), about]
    };
    table::print("saved flows", &["NAME", "STEPS", "SAVED", "SITE"], flows.into_iter().map(row))
}

fn print_steps(steps: Vec<RecentStep>) -> Outcome {
    let row = |step: RecentStep| {
        let problem = step.problem.map(|problem| format!(" (cannot be saved: {problem})")).unwrap_or_default();
        vec![step.id.to_string(), time::local_millis(step.at), step.client, step.site, step.summary + &problem]
    };
    table::print("recent steps", &["ID", "TIME", "CLIENT", "SITE", "STEP"], steps.into_iter().map(row))
}
