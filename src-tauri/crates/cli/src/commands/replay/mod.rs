//! `sctl compile` and `sctl run`. CI reads their output and their exit status, which is 1 for every failure.

mod flags;
mod outputs;
mod play;
mod progress;
mod suite;

use clap::{CommandFactory, error::ErrorKind};
pub use flags::{Compile, Run};
use sctl_mcp::{GlobalFlags, note};

use self::{outputs::Outputs, suite::Case};
use crate::{
    failure::{Failure, Outcome},
    output::Format,
};

pub const FAILED: u8 = 1;

impl Compile {
    pub fn run(self, global: &GlobalFlags, format: Format) -> Outcome {
        conclude(|| {
            let outputs = Outputs::new(&self, format);
            let cases = suite::load("compile", &self, &global.data_dir()?);
            let several = cases.len() > 1;
            let check = |Case { mut report, flow, .. }| {
                flow.inspect(|flow| report.pass(flow.steps.len()));
                outputs.print(&report, several);
                report
            };
            outputs.write(&cases.into_iter().map(check).collect::<Vec<_>>())
        })
    }
}

impl Run {
    pub fn run(self, global: &GlobalFlags, format: Format) -> Outcome {
        conclude(|| {
            let outputs = Outputs::new(&self.files, format);
            let mut cases = suite::load("run", &self.files, &global.data_dir()?);
            let several = cases.len() > 1;
            // Before sharding, since a var may be for a flow of another shard.
            let plan = play::Plan::new(&self, &cases);
            cases.retain(|case| self.shard.is_none_or(|(index, count)| case.number % count == index - 1));
            let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
            let reports = runtime.block_on(play::all(&self, global, plan, cases, &outputs, several))?;
            runtime.shutdown_background();
            outputs.write(&reports)
        })
    }
}

fn conclude(work: impl FnOnce() -> Outcome<bool>) -> Outcome {
    match work() {
        Ok(true) => Ok(()),
        Ok(false) => Err(Failure::Told(FAILED)),
        Err(failure) => {
            failure.report();
            Err(Failure::Told(FAILED))
        }
    }
}

/// Ends the program if `error` is a wrong use of one of these two commands.
pub fn exit_on_misuse<P: CommandFactory>(error: &clap::Error) {
    let lenient = P::command().ignore_errors(true).try_get_matches().ok();
    let name = lenient.as_ref().and_then(|matches| matches.subcommand_name());
    let Some(name @ ("compile" | "run")) = name.filter(|_| error.use_stderr()) else { return };
    let _ = error.print();
    if matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation) {
        note(format_args!("\nUsage: sctl {name} [OPTIONS] <FILE>..."));
    }
    std::process::exit(FAILED.into());
}
