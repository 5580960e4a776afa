//! Saved flows: plain flow files in the data directory, so that they run with or without a daemon.

use std::{
    fs, io,
    path::PathBuf,
    time::{SystemTime, UNIX_EPOCH},
};

use sctl_api::{Code, Error, Millis, Result, text};

use crate::{DataDir, private};

const SUFFIX: &str = ".flow.json";
const LONGEST_NAME: usize = 60;

pub struct Flows(PathBuf);

impl Flows {
    pub fn of(data_dir: &DataDir) -> Self {
        Self(data_dir.path().join("flows"))
    }

    /// Each name with the time of its saving, in order.
    pub fn list(&self) -> Vec<(String, Millis)> {
        let describe = |entry: fs::DirEntry| {
            let name = entry.file_name().to_str()?.strip_suffix(SUFFIX).filter(|name| is_valid(name))?.to_owned();
            let saved = entry.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
            Some((name, saved.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis().try_into().ok()?))
        };
        let mut flows: Vec<_> = fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(describe).collect();
        flows.sort_by_key(|(name, _)| name.to_lowercase());
        flows
    }

    /// The file of the flow with this name, in any case.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        let names: Vec<_> = self.list().into_iter().map(|(name, _)| name).collect();
        let found = names.iter().find(|saved| saved.to_lowercase() == name.trim().to_lowercase());
        found.map(|name| self.file(name)).ok_or_else(|| {
            let saved = if names.is_empty() { "none".into() } else { text::label(&names.join(", "), 1000) };
            Code::NotFound.error(format!("no saved flow is named {}; saved flows: {saved}", text::label(name, 80)))
        })
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.find(name)?).map_err(|cause| self.failed("read", &cause))
    }

    pub fn write(&self, name: &str, content: &str, replace: bool) -> Result<()> {
        if !is_valid(name) {
            return Err(Error::invalid(format!(
                "a flow's name has 1 to {LONGEST_NAME} letters, digits, spaces, dots, dashes and underscores, \
                 and begins with a letter or digit"
            )));
        }
        let file = match self.find(name) {
            Ok(_) if !replace => {
                return Err(
                    Code::Conflict.error(format!("a flow named {name} exists; choose another name, or replace it"))
                );
            }
            found => found.unwrap_or_else(|_| self.file(name)),
        };
        let written = private::create_dir(&self.0).and_then(|()| private::write(&file, content.as_bytes()));
        written.map_err(|cause| self.failed("save", &cause))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        fs::remove_file(self.find(name)?).map_err(|cause| self.failed("delete", &cause))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}{SUFFIX}"))
    }

    fn failed(&self, verb: &str, cause: &io::Error) -> Error {
        Error::internal(format!("cannot {verb} the flow in {}: {cause}", self.0.display()))
    }
}

/// Whether it can be a file's name on every system.
fn is_valid(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= LONGEST_NAME
        && name.chars().all(|c| c.is_alphanumeric() || " .-_".contains(c))
}
