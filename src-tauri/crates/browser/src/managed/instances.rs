//! A file in the data directory for each managed browser, by which processes see each other's.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use sctl_api::ops::desk::{Instance, InstanceStatus, InstanceTab};
use sctl_store::{DataDir, private};
use sctl_wire::process::{command_line, is_running, start_time};
use serde::{Deserialize, Serialize};

use super::{ManagedBrowser, process};

const KEPT_CLOSED: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    id: String,
    owner: Process,
    /// With its profile. Absent for a browser that was attached to.
    chrome: Option<(Process, PathBuf)>,
    headed: bool,
    started_at: String,
    pub tabs: Vec<InstanceTab>,
    pub closed: bool,
}

/// A pid alone may be another process's by now.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Process {
    pid: u32,
    start_time: u64,
}

impl Process {
    fn of(pid: u32) -> Self {
        Self { pid, start_time: start_time(pid).unwrap_or_default() }
    }

    fn is_alive(self) -> bool {
        is_running(self.pid) && start_time(self.pid) == Some(self.start_time)
    }
}

impl Record {
    pub fn new(id: String, browser: &ManagedBrowser, headed: bool, started_at: String) -> Self {
        let chrome =
            browser.chrome.as_ref().and_then(|chrome| Some((Process::of(chrome.pid()?), chrome.profile().into())));
        Self { id, owner: Process::of(std::process::id()), chrome, headed, started_at, tabs: Vec::new(), closed: false }
    }

    /// A power cut ends the browser too, so this does not wait for the disk.
    pub fn save(&self, data_dir: &DataDir) -> io::Result<()> {
        let folder = folder(data_dir);
        if !folder.exists() {
            private::create_dir(&folder)?;
        }
        let file = tempfile::NamedTempFile::new_in(&folder)?;
        fs::write(&file, serde_json::to_vec(self)?)?;
        file.persist(self.file(data_dir))?;
        Ok(())
    }

    fn file(&self, data_dir: &DataDir) -> PathBuf {
        folder(data_dir).join(format!("{}.json", self.id))
    }

    fn status(&self) -> InstanceStatus {
        match &self.chrome {
            _ if self.closed => InstanceStatus::Closed,
            _ if !self.owner.is_alive() => InstanceStatus::Orphaned,
            Some((chrome, _)) if !chrome.is_alive() => InstanceStatus::ChromeDead,
            _ => InstanceStatus::Running,
        }
    }
}

/// Oldest first.
pub fn list(data_dir: &DataDir) -> Vec<Instance> {
    let describe = |record: Record| Instance {
        status: record.status(),
        owner_pid: record.owner.pid,
        chrome_pid: record.chrome.map(|(chrome, _)| chrome.pid),
        id: record.id,
        headed: record.headed,
        tabs: record.tabs,
        started_at: record.started_at,
    };
    records(data_dir).into_iter().map(describe).collect()
}

/// Ends the browsers whose owners are gone, and records them as closed.
pub fn reap(data_dir: &DataDir) -> io::Result<()> {
    for record in records(data_dir).into_iter().filter(|record| record.status() == InstanceStatus::Orphaned) {
        if let Some((chrome, profile)) = record.chrome.as_ref().filter(|(_, profile)| is_ours(profile)) {
            if chrome.is_alive() && runs_on(chrome.pid, profile) {
                process::kill_tree(chrome.pid)?;
            }
            let _ = fs::remove_dir_all(profile);
        }
        Record { closed: true, ..record }.save(data_dir)?;
    }
    prune(data_dir);
    Ok(())
}

/// Deletes all but the latest records of closed browsers.
pub fn prune(data_dir: &DataDir) {
    for record in records(data_dir).iter().rev().filter(|record| record.closed).skip(KEPT_CLOSED) {
        let _ = fs::remove_file(record.file(data_dir));
    }
}

fn records(data_dir: &DataDir) -> Vec<Record> {
    let read = |file: PathBuf| {
        let record: Record = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
        (record.file(data_dir) == file).then_some(record)
    };
    let files = fs::read_dir(folder(data_dir)).into_iter().flatten().flatten();
    let mut records: Vec<_> = files.filter_map(|file| read(file.path())).collect();
    records.sort_by(|a, b| a.started_at.cmp(&b.started_at));
    records
}

fn folder(data_dir: &DataDir) -> PathBuf {
    data_dir.path().join("managed")
}

fn is_ours(profile: &Path) -> bool {
    profile.file_name().is_some_and(|name| name.to_string_lossy().starts_with(process::PROFILE_PREFIX))
}

fn runs_on(pid: u32, profile: &Path) -> bool {
    command_line(pid).is_some_and(|line| line.contains(&format!("--user-data-dir={}", profile.display())))
}
