//! Commands about the program itself.

use std::env::consts;

use clap::CommandFactory;
use clap_complete::Shell;
use sctl_api::VERSION;
use serde_json::json;

use crate::{
    Arguments,
    failure::Outcome,
    output::{self, Format},
};

pub fn version(format: Format) -> Outcome {
    // Whoever builds a release sets these.
    let commit = option_env!("SCTL_COMMIT").unwrap_or("unknown");
    let built = option_env!("SCTL_BUILD_DATE").unwrap_or("unknown");
    let platform = format!("{}/{}", consts::OS, consts::ARCH);
    format.show(&json!({"version": VERSION, "commit": commit, "buildDate": built, "platform": platform}), || {
        output::write(&format!("sctl {VERSION}\ncommit: {commit}\nbuilt: {built}\nplatform: {platform}\n"))
    })
}

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics on a closed pipe, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "sctl", &mut script);
    output::write(&String::from_utf8_lossy(&script))
}
