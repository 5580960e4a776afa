use std::{
    fs::File,
    io::{self, Read},
};

use clap::Args;
use sctl_api::ops::scripts::{
    self as ops, MAX_SOURCE_BYTES, ScriptsDelete, ScriptsEdit, ScriptsInstall, ScriptsToggle,
};
use serde_json::{Value, json};

use super::{Script, Target};
use crate::{
    failure::{Failure, Outcome},
    output, parsers,
    session::Session,
    view::plain,
};

/// Room for an edit that swaps one whole script for another, with its escapes.
const MAX_EDITS_BYTES: usize = 4 * MAX_SOURCE_BYTES;

#[derive(Args)]
pub struct Install {
    /// An http:// or https:// URL, which the browser downloads, or a file
    #[arg(value_name = "URL|FILE", value_parser = parsers::text())]
    source: String,
    #[command(flatten)]
    target: Target,
}

impl Install {
    pub fn run(self, session: &Session) -> Outcome {
        let arguments = match ScriptsInstall::is_web_address(&self.source) {
            true => json!({"url": self.source}),
            false => match read_text(&self.source, File::open(&self.source), MAX_SOURCE_BYTES)? {
                code if code.is_empty() => return Err(Failure::local(format_args!("{} is empty", self.source))),
                code => json!({"code": code}),
            },
        };
        self.target.run::<ScriptsInstall>(session, arguments, |script| {
            let replaced = script.get("replaced").map(|old| match old["version"].as_str() {
                Some(version) => format!("it replaced version {version} of the script with that name"),
                None => "it replaced the script with that name".into(),
            });
            output::lines([describe("installed", script)].into_iter().chain(replaced))
        })
    }
}

#[derive(Args)]
pub struct Edit {
    #[command(flatten)]
    script: Script,
    /// Literal text that occurs once. Repeat it with --with for more edits, applied in order. @PATH reads a file, and
    /// @@ stands for a leading @
    #[arg(long, value_name = "OLD", allow_hyphen_values = true, required_unless_present = "file")]
    replace: Vec<String>,
    /// What takes its place; empty deletes it. @PATH and @@ work here too
    #[arg(long, value_name = "NEW", allow_hyphen_values = true)]
    with: Vec<String>,
    /// Replace every occurrence, in every edit
    #[arg(long)]
    replace_all: bool,
    /// The edits as JSON, [{oldText, newText, replaceAll?}]; - is stdin
    #[arg(short, long, value_name = "PATH", conflicts_with_all = ["replace", "with"])]
    file: Option<String>,
}

impl Edit {
    pub fn run(self, session: &Session) -> Outcome {
        let mut edits = self.edits()?;
        edits.iter_mut().filter(|_| self.replace_all).for_each(|edit| edit.replace_all = Some(true));
        self.script
            .run::<ScriptsEdit>(session, json!({"edits": edits}), |script| output::line(describe("edited", script)))
    }

    fn edits(&self) -> Outcome<Vec<ops::Edit>> {
        let json = match self.file.as_deref() {
            Some("-") => read_text("stdin", Ok(io::stdin()), MAX_EDITS_BYTES)?,
            Some(path) => read_text(path, File::open(path), MAX_EDITS_BYTES)?,
            None if self.replace.len() != self.with.len() => {
                return Err(Failure::local("give one --with for each --replace; --with '' deletes the text"));
            }
            None => {
                let edit =
                    |(old, new)| Ok(ops::Edit { old_text: value(old)?, new_text: value(new)?, replace_all: None });
                return self
                    .replace
                    .iter()
                    .map(String::as_str)
                    .zip(self.with.iter().map(String::as_str))
                    .map(edit)
                    .collect();
            }
        };
        serde_json::from_str(&json).map_err(|cause| {
            Failure::local(format_args!(
                "the edits must be JSON such as [{{\"oldText\":\"a\",\"newText\":\"b\"}}]: {cause}"
            ))
        })
    }
}

pub fn toggle(session: &Session, script: &Script, enable: bool) -> Outcome {
    let verb = if enable { "enabled" } else { "disabled" };
    script.run::<ScriptsToggle>(session, json!({"enable": enable}), |script| {
        output::line(format!("{verb}: {}", plain(&script["uuid"])))
    })
}

pub fn delete(session: &Session, script: &Script) -> Outcome {
    script
        .run::<ScriptsDelete>(session, json!({}), |script| output::line(format!("deleted: {}", plain(&script["uuid"]))))
}

fn describe(verb: &str, script: &Value) -> String {
    format!("{verb}: {} ({}) enabled={}", plain(&script["name"]), plain(&script["uuid"]), script["enabled"])
}

fn value(given: &str) -> Outcome<String> {
    match given.strip_prefix('@') {
        None => Ok(given.into()),
        Some(literal) if literal.starts_with('@') => Ok(literal.into()),
        // Header lines begin with @, so this is an easy slip.
        Some(path) => {
            let hinted = |cause| io::Error::other(format!("{cause}. For text that begins with @, write @@"));
            read_text(path, File::open(path).map_err(hinted), MAX_SOURCE_BYTES)
        }
    }
}

/// Exactly as it is saved, but for a byte order mark.
fn read_text(name: &str, source: io::Result<impl Read>, limit: usize) -> Outcome<String> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Failure::local(format_args!("cannot read {name}: {cause}")))?;
    if bytes.len() > limit {
        return Err(Failure::local(format_args!("{name} has more than {} MiB, which is the limit", limit >> 20)));
    }
    let text = String::from_utf8(bytes);
    let text = text.map_err(|_| Failure::local(format_args!("{name} is not UTF-8 text; save it as UTF-8")))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).into())
}
