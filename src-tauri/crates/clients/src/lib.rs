//! Finds AI clients, edits their MCP configuration, and diagnoses an installation.

mod doctor;
mod entry;
mod error;
mod file;
mod format;
mod known;

use std::path::{Path, PathBuf};

pub use doctor::{Check, CheckState, doctor};
pub use entry::tool_list;
use entry::{Entry, Sidecar};
pub use error::Error;
use error::Trouble;
use format::Format;
use known::Known;
use sctl_api::{ToolSet, text};
use sctl_store::DataDir;
use sctl_wire::ListenAddress;
use serde::Serialize;
use ts_rs::TS;

/// The AI clients of this user, and the sctl that they should reach.
pub struct Clients {
    known: Vec<Known>,
    sidecar: Sidecar,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClientStatus {
    /// What [`Clients::add`] and [`Clients::remove`] take.
    pub id: String,
    pub name: String,
    /// Its MCP configuration, which need not exist yet.
    pub file: PathBuf,
    pub installed: bool,
    /// Whether the file has our entry.
    pub configured: bool,
    /// The name that our entry gives it in prompts, grants and the list of connected clients.
    pub label: Option<String>,
    /// The tool sets of our entry.
    pub tools: Vec<ToolSet>,
    pub default_tools: Vec<ToolSet>,
    /// Why the file cannot be read. It is then left alone.
    pub unreadable: Option<String>,
    /// Why our entry does not reach this sctl. Adding it again mends that.
    pub stale: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Change {
    pub file: PathBuf,
    /// False if the file was already as asked.
    pub changed: bool,
    /// A copy of the file from before this change.
    pub backup: Option<PathBuf>,
}

impl Clients {
    pub fn new(data_dir: &DataDir, address: &ListenAddress) -> Result<Self, Error> {
        Ok(Self {
            known: known::all().ok_or(Error::NoHome)?,
            sidecar: Sidecar::beside_this_program(data_dir, address)?,
        })
    }

    /// Every client that sctl knows, installed or not.
    pub fn list(&self) -> Vec<ClientStatus> {
        self.known.iter().map(|client| self.status(client)).collect()
    }

    /// Writes our entry, or brings it up to date. With no `tools`, an entry keeps its own, and a new one gets the
    /// client's default.
    pub fn add(&self, id: &str, tools: &[ToolSet]) -> Result<Change, Error> {
        let client = self.find(id)?;
        if !Path::new(&self.sidecar.command).is_file() {
            return Err(Error::NoSidecar(self.sidecar.command.clone()));
        }
        edit(client, |text| {
            let old = client.format.entry(text)?.unwrap_or_default();
            let chosen = [tools, &old.tools().unwrap_or_default(), client.default_tools];
            let tools = chosen.into_iter().find(|sets| !sets.is_empty()).unwrap_or_default().to_vec();
            // Grants belong to the label, so a label that is in use stays.
            let label = if old.command.is_empty() { Some(client.name) } else { old.label() };
            client.format.with_entry(text, &self.sidecar.entry(label, &tools, &old))
        })
    }

    pub fn remove(&self, id: &str) -> Result<Change, Error> {
        let client = self.find(id)?;
        edit(client, |text| client.format.without_entry(text))
    }

    /// The text to paste into a client that sctl does not know. No `tools` means `compact`.
    pub fn configuration(&self, tools: &[ToolSet]) -> String {
        let tools = if tools.is_empty() { known::EVERYDAY } else { tools };
        Format::standard_text(&self.sidecar.entry(None, tools, &Entry::default()))
    }

    fn find(&self, id: &str) -> Result<&Known, Error> {
        let named = |client: &&Known| client.id.eq_ignore_ascii_case(id) || client.name.eq_ignore_ascii_case(id);
        self.known.iter().find(named).ok_or_else(|| Error::UnknownClient {
            given: text::label(id, 60),
            known: self.known.iter().map(|client| client.id).collect::<Vec<_>>().join(", "),
        })
    }

    fn status(&self, client: &Known) -> ClientStatus {
        let read = file::read(&client.file).and_then(|text| client.format.entry(&text.unwrap_or_default()));
        let entry = read.as_ref().ok().and_then(Option::as_ref);
        ClientStatus {
            id: client.id.into(),
            name: client.name.into(),
            file: client.file.clone(),
            installed: client.file.exists() || client.folder.is_dir(),
            configured: entry.is_some(),
            label: entry.and_then(Entry::label).map(str::to_owned),
            tools: entry.map(|entry| entry.tools().unwrap_or(vec![ToolSet::All])).unwrap_or_default(),
            default_tools: client.default_tools.to_vec(),
            unreadable: read.as_ref().err().map(Trouble::to_string),
            stale: entry.and_then(|entry| self.sidecar.mismatch(entry)),
        }
    }
}

fn edit(client: &Known, change: impl Fn(&str) -> Result<String, Trouble>) -> Result<Change, Error> {
    file::edit(&client.file, change).map_err(|why| Error::LeftAlone { file: client.file.clone(), why })
}
