//! Changes our entry in the text of a configuration, and nothing else in it.

mod json;
#[cfg(test)]
mod tests;
mod toml;

use serde_json::{Value, json};

use crate::{entry::Entry, error::Trouble};

/// The name of our entry.
const NAME: &str = "sctl";
const BOM: &str = "\u{feff}";

#[derive(Debug, Clone, Copy)]
pub enum Format {
    /// JSON, perhaps with comments. `typed` entries say `"type": "stdio"`.
    Json {
        root: &'static str,
        typed: bool,
    },
    Codex,
}

impl Format {
    pub const STANDARD: Self = Self::Json { root: "mcpServers", typed: false };
    pub const VS_CODE: Self = Self::Json { root: "servers", typed: true };
    pub const ZED: Self = Self::Json { root: "context_servers", typed: false };

    /// A whole configuration that holds only `entry`.
    pub fn standard_text(entry: &Entry) -> String {
        format!("{:#}", json!({Self::STANDARD.root(): {NAME: entry.to_json()}}))
    }

    pub fn entry(self, text: &str) -> Result<Option<Entry>, Trouble> {
        Ok(self.split(text)?.0)
    }

    pub fn with_entry(self, text: &str, entry: &Entry) -> Result<String, Trouble> {
        self.rewrite(text, Some(entry))
    }

    pub fn without_entry(self, text: &str) -> Result<String, Trouble> {
        self.rewrite(text, None)
    }

    /// The key that the servers are under.
    fn root(self) -> &'static str {
        match self {
            Self::Json { root, .. } => root,
            Self::Codex => "mcp_servers",
        }
    }

    fn rewrite(self, text: &str, wanted: Option<&Entry>) -> Result<String, Trouble> {
        let (present, others) = self.split(text)?;
        if present.as_ref() == wanted {
            return Ok(text.into());
        }
        let (bom, body) = text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 });
        let edited = match self {
            Self::Json { root, typed } => json::rewrite(body, root, typed, wanted)?,
            Self::Codex => toml::rewrite(body, self.root(), wanted)?,
        };
        // These files hold the person's other settings, so the editor's work is checked, not trusted.
        match self.split(&edited) {
            Ok((entry, rest)) if entry.as_ref() == wanted && rest == others => Ok(format!("{bom}{edited}")),
            _ => Err(Trouble::Entangled),
        }
    }

    /// Our entry, and all other settings.
    fn split(self, text: &str) -> Result<(Option<Entry>, Value), Trouble> {
        let text = text.strip_prefix(BOM).unwrap_or(text);
        let root = self.root();
        let parsed = match self {
            Self::Json { .. } => json::parse(text)?,
            Self::Codex => toml::parse(text)?,
        };
        let Value::Object(mut settings) = parsed else {
            return Err(Trouble::Shape("it does not hold an object of settings".into()));
        };
        let servers = settings.entry(root).or_insert(Value::Null);
        if servers.is_null() {
            *servers = json!({});
        }
        let Value::Object(servers) = servers else {
            return Err(Trouble::Shape(format!("its {root} does not hold servers by name")));
        };
        Ok((servers.remove(NAME).as_ref().map(Entry::read), settings.into()))
    }
}
