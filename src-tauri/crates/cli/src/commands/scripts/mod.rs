//! The commands on userscripts.

mod change;
mod read;
mod run;

use clap::{Args, Subcommand};
use sctl_api::Operation;
use serde_json::{Value, json};

use crate::{
    failure::{Failure, Outcome},
    session::Session,
};

/// Words that may stand before a UUID, and mean nothing.
const FILLERS: [&str; 3] = ["scripts", "script", "sc"];

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List ScriptCat's userscripts, or show one. With -o source, print its source
    Get(read::Get),
    /// Search a userscript's source
    Grep(read::Grep),
    /// Install a userscript from a URL or a file
    Install(change::Install),
    /// Replace text in a userscript
    Edit(change::Edit),
    /// Turn a userscript on
    Enable(Script),
    /// Turn a userscript off
    Disable(Script),
    /// Delete a userscript
    #[command(visible_alias = "del")]
    Delete(Script),
    /// Run a background userscript, and read userscripts' logs
    Scripts(run::Scripts),
}

impl Command {
    pub fn prints_source(&self) -> bool {
        matches!(self, Self::Get(get) if get.names_a_script())
    }

    pub fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Get(get) => get.run(session),
            Self::Grep(grep) => grep.run(session),
            Self::Install(install) => install.run(session),
            Self::Edit(edit) => edit.run(session),
            Self::Enable(script) => change::toggle(session, &script, true),
            Self::Disable(script) => change::toggle(session, &script, false),
            Self::Delete(script) => change::delete(session, &script),
            Self::Scripts(scripts) => scripts.run(session),
        }
    }
}

#[derive(Args)]
struct Target {
    /// Which ScriptCat, when several are online
    #[arg(long, env = "SCTL_SCRIPTCAT", value_name = "NAME|ID-PREFIX", hide_env_values = true)]
    scriptcat: Option<String>,
}

impl Target {
    fn call<O: Operation>(&self, session: &Session, mut arguments: Value) -> Outcome<Value> {
        arguments["scriptcat"] = json!(self.scriptcat);
        Ok(session.call::<O>(arguments)?.output()?)
    }

    /// Makes a call, and prints its whole result as JSON or else what `describe` makes of it.
    fn run<O: Operation>(
        &self,
        session: &Session,
        arguments: Value,
        describe: impl FnOnce(&Value) -> Outcome,
    ) -> Outcome {
        let result = self.call::<O>(session, arguments)?;
        session.format.show(&result, || describe(&result))
    }
}

#[derive(Args)]
pub struct Script {
    /// The script, as `sctl get` lists it
    #[arg(value_name = "UUID", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    target: Target,
}

impl Script {
    fn run<O: Operation>(
        &self,
        session: &Session,
        mut arguments: Value,
        describe: impl FnOnce(&Value) -> Outcome,
    ) -> Outcome {
        let [uuid] = without_filler(&self.words) else { return Err(Failure::local("give one script's UUID")) };
        arguments["uuid"] = json!(uuid);
        self.target.run::<O>(session, arguments, describe)
    }
}

fn without_filler(words: &[String]) -> &[String] {
    match words {
        [first, rest @ ..] if FILLERS.contains(&first.as_str()) => rest,
        _ => words,
    }
}
