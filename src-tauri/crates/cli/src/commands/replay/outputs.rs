//! Where reports go: the terminal, and files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use sctl_api::text::printable;
use sctl_flow::report::{Report, junit};
use sctl_mcp::note;

use super::Compile;
use crate::{
    failure::{Failure, Outcome},
    output::{self, Format},
};

pub struct Outputs<'a> {
    flags: &'a Compile,
    json: bool,
}

impl<'a> Outputs<'a> {
    pub fn new(flags: &'a Compile, format: Format) -> Self {
        Self { flags, json: flags.json || format == Format::Json }
    }

    /// A closed stdout must not keep the files from being written, so it is no error here.
    pub fn print(&self, report: &Report, several: bool) {
        if self.json {
            return drop(output::write(&line(report)));
        }
        let Report { command, path, .. } = report;
        let tell = |line: String| note(printable(&line));
        for warning in &report.warnings {
            let step = if warning.step == 0 { String::new() } else { format!("step {}: ", warning.step) };
            tell(format!("warning: {path}: {step}{}", warning.message));
        }
        match (&report.error, &report.name, report.steps) {
            (None, Some(name), Some(steps)) => drop(output::line(format!("ok {command} name={name} steps={steps}"))),
            (error, ..) if several => tell(format!("{path}: {}", error.as_deref().unwrap_or_default())),
            (error, ..) => tell(error.clone().unwrap_or_default()),
        }
        if let Some(place) = &report.location {
            let is_news = Some(&place.cause) != report.error.as_ref();
            let cause = if is_news { format!(": {}", place.cause) } else { String::new() };
            tell(format!("  at {path}:{}:{}{cause}", place.line, place.column));
        }
        report.screenshot.iter().for_each(|screenshot| tell(format!("  screenshot: {screenshot}")));
    }

    /// Tells whether every flow passed.
    pub fn write(&self, reports: &[Report]) -> Outcome<bool> {
        let failed = reports.iter().filter(|report| !report.ok).count();
        if reports.len() != 1 && !self.json {
            note(format_args!("{} passed, {failed} failed", reports.len() - failed));
        }
        let lines = self.flags.report.as_ref().map(|path| save(path, reports.iter().map(line).collect::<String>()));
        let xml = self.flags.junit.as_ref().map(|path| save(path, junit(reports)));
        lines.into_iter().chain(xml).collect::<Outcome>().map(|()| failed == 0)
    }

    /// Beside the report, if there is one.
    pub fn screenshot_path(&self, number: usize, name: &str) -> Option<PathBuf> {
        let report = self.flags.report.as_ref().or(self.flags.junit.as_ref())?;
        let slug: String = name.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        Some(report.with_file_name(format!("{}-{}-{slug}.png", report.file_stem()?.display(), number + 1)))
    }
}

fn line(report: &Report) -> String {
    output::harmless_json(&report.to_json()) + "\n"
}

pub fn save(path: &Path, content: impl AsRef<[u8]>) -> Outcome {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.map_err(|cause| Failure::local(format_args!("cannot write {}: {cause}", path.display())))
}
