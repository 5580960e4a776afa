//! Our entry in a client's configuration: the command that starts the sidecar.

use std::{
    env,
    path::{Path, PathBuf},
};

use sctl_api::{ToolSet, text};
use sctl_store::DataDir;
use sctl_wire::ListenAddress;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Error;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
    /// `SCTL_DATA_DIR` in the entry's `env`, which is the person's and is never written.
    pub env_data_dir: Option<String>,
}

impl Entry {
    /// Takes whatever is there, so that a damaged entry can be shown and mended.
    pub fn read(value: &Value) -> Self {
        let args = value["args"].as_array().into_iter().flatten();
        Self {
            command: value["command"].as_str().unwrap_or_default().into(),
            args: args.filter_map(Value::as_str).map(str::to_owned).collect(),
            env_data_dir: value["env"]["SCTL_DATA_DIR"].as_str().map(str::to_owned),
        }
    }

    pub fn to_json(&self) -> Value {
        json!({"command": self.command, "args": self.args})
    }

    pub fn label(&self) -> Option<&str> {
        self.flag("--name")
    }

    /// None if the entry leaves the choice to the sidecar.
    pub fn tools(&self) -> Option<Vec<ToolSet>> {
        let names = self.flag("--tools")?.split(',');
        Some(names.filter_map(|name| ToolSet::deserialize(json!(name.trim())).ok()).collect())
    }

    fn flag(&self, name: &str) -> Option<&str> {
        self.args.iter().enumerate().find_map(|(index, arg)| match arg.strip_prefix(name)? {
            "" => self.args.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        })
    }
}

/// Tool sets as `--tools` takes them.
pub fn tool_list(sets: &[ToolSet]) -> String {
    sets.iter().filter_map(|set| json!(set).as_str().map(str::to_owned)).collect::<Vec<_>>().join(",")
}

/// How a client reaches this sctl.
pub struct Sidecar {
    pub command: String,
    data_dir: String,
    default_data_dir: bool,
    address: ListenAddress,
}

impl Sidecar {
    pub fn beside_this_program(data_dir: &DataDir, address: &ListenAddress) -> Result<Self, Error> {
        let unicode =
            |path: PathBuf| path.into_os_string().into_string().map_err(|path| Error::NotUnicode(path.into()));
        let program = env::current_exe().map_err(Error::NoProgramPath)?;
        Ok(Self {
            command: unicode(program.with_file_name(format!("sctl-mcp{}", env::consts::EXE_SUFFIX)))?,
            data_dir: unicode(data_dir.path().into())?,
            default_data_dir: data_dir.is_default(),
            address: address.clone(),
        })
    }

    /// The entry that takes the place of `old`.
    pub fn entry(&self, label: Option<&str>, tools: &[ToolSet], old: &Entry) -> Entry {
        let flags = [
            ("--name", label.map(str::to_owned)),
            ("--tools", Some(tool_list(tools))),
            ("--data-dir", (!self.default_data_dir || old.env_data_dir.is_some()).then(|| self.data_dir.clone())),
            ("--listen-address", (self.address != ListenAddress::default()).then(|| self.address.to_string())),
            ("--log-level", old.flag("--log-level").map(str::to_owned)),
        ];
        let args = flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten().collect();
        Entry { command: self.command.clone(), args, env_data_dir: old.env_data_dir.clone() }
    }

    /// Why `entry` would not reach this sctl.
    pub fn mismatch(&self, entry: &Entry) -> Option<String> {
        let command = Path::new(&entry.command);
        let shown = text::label(&entry.command, 200);
        let same_data_dir = match entry.flag("--data-dir").or(entry.env_data_dir.as_deref()) {
            Some(dir) => Path::new(dir) == Path::new(&self.data_dir),
            None => self.default_data_dir,
        };
        let address = entry.flag("--listen-address").map_or(Some(ListenAddress::default()), |text| text.parse().ok());
        if entry.command.is_empty() {
            Some("it names no program to start".into())
        } else if !command.is_absolute() {
            Some(format!("it starts {shown}, which is not an absolute path"))
        } else if !command.is_file() {
            Some(format!("it starts {shown}, which does not exist"))
        } else if !same_data_dir {
            Some("it uses another data directory".into())
        } else if address.as_ref() != Some(&self.address) {
            Some("it uses another listen address".into())
        } else {
            None
        }
    }
}
