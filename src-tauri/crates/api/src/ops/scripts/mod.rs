//! Userscripts, which ScriptCat keeps. Arguments serialize as ScriptCat takes them, and results are its own.
//!
//! ScriptCat answers a request that fails its schema by closing the socket, which voids every pending approval. So
//! whatever decodes here must pass that schema.

mod change;
mod read;
mod run;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    change::{Edit, ScriptsDelete, ScriptsEdit, ScriptsInstall, ScriptsToggle},
    read::{ScriptsList, ScriptsMetadata, ScriptsSource, ScriptsSourceGrep},
    run::{ScriptsLogs, ScriptsRun},
};
use super::{browsers::Forgotten, command};
use crate::{Effect, Entry, Scope, Spec, ToolSet, state::ScriptCatInfo, text};

/// The most that ScriptCat takes or gives as one script, in UTF-8.
pub const MAX_SOURCE_BYTES: usize = 2 * 1024 * 1024;

/// A result of ScriptCat's, with whatever fields its version has.
pub type Fields = serde_json::Map<String, serde_json::Value>;

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<ScriptsList>(),
        Entry::of::<ScriptsMetadata>(),
        Entry::of::<ScriptsSource>(),
        Entry::of::<ScriptsSourceGrep>(),
        Entry::of::<ScriptsInstall>(),
        Entry::of::<ScriptsEdit>(),
        Entry::of::<ScriptsToggle>(),
        Entry::of::<ScriptsDelete>(),
        Entry::of::<ScriptsRun>(),
        Entry::of::<ScriptsLogs>(),
        Entry::of::<ScriptCatsList>(),
        Entry::of::<ScriptCatsForget>(),
    ]
}

/// ScriptCat marks its results as untrusted itself.
const fn tool(name: &'static str, effect: Effect, description: &'static str) -> Spec {
    Spec { name, description, scope: Scope::ScriptCat, effect, set: Some(ToolSet::Scripts), untrusted: false }
}

// Of version 1 to 5, in lower case. Not a doc comment, which every tool's schema would repeat.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Uuid(String);

impl TryFrom<String> for Uuid {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        const SHAPE: &str = "xxxxxxxx-xxxx-Vxxx-Nxxx-xxxxxxxxxxxx";
        let fits = |(shape, byte): (u8, u8)| match shape {
            b'x' => byte.is_ascii_hexdigit(),
            b'V' => matches!(byte, b'1'..=b'5'),
            b'N' => b"89abAB".contains(&byte),
            _ => byte == shape,
        };
        match given.len() == SHAPE.len() && SHAPE.bytes().zip(given.bytes()).all(fits) {
            true => Ok(Self(given.to_ascii_lowercase())),
            false => Err(format!(
                "“{}” is not the uuid of a script; scripts_list (`sctl get`) shows them",
                text::label(&given, 60)
            )),
        }
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ScriptCatsList {}

#[derive(Debug, Serialize, Deserialize)]
pub struct ScriptCatListing {
    pub scriptcats: Vec<ScriptCatInfo>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ScriptCatsForget {
    /// Exact name or full ID
    pub scriptcat: String,
}

command!(ScriptCatsList => ScriptCatListing, "scriptcats_list", Reads, "List ScriptCats");
command!(ScriptCatsForget => Forgotten, "scriptcats_forget", MayDestroy, "Forget a ScriptCat");
