//! Finds the flow files that were named, and loads them.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use sctl_flow::{Flow, file::MOST_BYTES, report::Report};
use sctl_store::{DataDir, Flows};

use super::Compile;

pub struct Case {
    /// Its place among all the flows that were named.
    pub number: usize,
    /// Already a failure if there is no flow.
    pub report: Report,
    pub flow: Option<Flow>,
}

pub fn load(command: &'static str, flags: &Compile, data_dir: &DataDir) -> Vec<Case> {
    let own_report = flags.report.as_ref().and_then(|report| fs::canonicalize(report).ok());
    let expand = |path: &PathBuf| {
        let mut files = if path.is_dir() { flow_files(path) } else { Vec::new() };
        files.retain(|file| own_report.is_none() || fs::canonicalize(file).ok() != own_report);
        if files.is_empty() { vec![path.clone()] } else { files }
    };
    let case = |(number, path): (usize, PathBuf)| {
        let mut report = Report { command, path: path.display().to_string(), ..Report::default() };
        let saved = || Flows::of(data_dir).find(path.to_str()?).ok();
        let file = if path.exists() { None } else { saved() };
        let mut flow = None;
        match read(file.as_ref().unwrap_or(&path)).map(|content| Flow::load(&content)) {
            Err(cause) => report.fail(format!("cannot read flow file {}: {cause}", path.display())),
            Ok(Err(error)) => {
                report.location = error.place;
                report.fail(error.message);
            }
            Ok(Ok((loaded, warnings))) => {
                (report.name, report.warnings) = (Some(loaded.name.clone()), warnings);
                flow = Some(loaded);
            }
        }
        Case { number, report, flow }
    };
    flags.paths.iter().flat_map(expand).enumerate().map(case).collect()
}

/// In the same order on every machine, so that shards agree.
fn flow_files(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    let files = |entry: fs::DirEntry| match entry.file_name().to_string_lossy().to_lowercase() {
        name if name.starts_with('.') || name == "node_modules" || name.ends_with(".schema.json") => Vec::new(),
        _ if entry.file_type().is_ok_and(|kind| kind.is_dir()) => flow_files(&entry.path()),
        name if name.ends_with(".json") || name.ends_with(".jsonc") => vec![entry.path()],
        _ => Vec::new(),
    };
    entries.into_iter().flat_map(files).collect()
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_dir() {
        return Err(io::Error::other("the folder holds no .json file"));
    }
    let mut content = Vec::new();
    File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut content)?;
    Ok(content)
}
