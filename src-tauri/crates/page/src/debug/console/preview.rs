//! A value of the page on one line, from the preview that Chrome sends with it.

use serde::Deserialize;
use serde_json::Value;

/// The fields of CDP's remote objects, of their previews, and of a preview's properties.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Remote {
    r#type: String,
    subtype: String,
    name: String,
    value: Value,
    description: Option<String>,
    #[serde(alias = "valuePreview")]
    preview: Option<Box<Remote>>,
    properties: Vec<Remote>,
    entries: Vec<Entry>,
    overflow: bool,
}

#[derive(Deserialize)]
struct Entry {
    key: Option<Remote>,
    value: Remote,
}

impl Remote {
    pub fn string(&self) -> Option<&str> {
        self.value.as_str().filter(|_| self.r#type == "string")
    }

    /// As an argument, where a string stands bare.
    pub fn shown(&self) -> String {
        self.string().map_or_else(|| self.quoted(), Into::into)
    }

    pub fn quoted(&self) -> String {
        let description = self.described();
        match (self.r#type.as_str(), self.subtype.as_str()) {
            ("string", _) => format!("'{}'", description.replace('\'', "\\'").replace('\n', "\\n")),
            ("undefined", _) => "undefined".into(),
            ("accessor", _) => "(...)".into(),
            ("function", _) => {
                let source = description.strip_prefix("function").unwrap_or(&description);
                ["ƒ"].into_iter().chain(source.split_whitespace()).collect::<Vec<_>>().join(" ")
            }
            // The description ends with the stack.
            (_, "error") => description.split("\n    at ").next().unwrap_or_default().into(),
            (_, "null" | "node" | "regexp" | "date") => description,
            ("object", _) => self.preview.as_deref().unwrap_or(self).contents(&description, self.preview.is_some()),
            _ => description,
        }
    }

    fn described(&self) -> String {
        match (&self.description, &self.value) {
            (Some(text), _) | (None, Value::String(text)) => text.clone(),
            (None, value) => value.to_string(),
        }
    }

    /// Without a preview, only an object that lists something is known not to be empty.
    fn contents(&self, description: &str, previewed: bool) -> String {
        if !previewed && self.properties.is_empty() && self.entries.is_empty() {
            return if description == "Object" { "{…}".into() } else { description.into() };
        }
        let is_list = matches!(self.subtype.as_str(), "array" | "typedarray");
        let mut parts: Vec<_> = match self.subtype.as_str() {
            "map" | "set" | "weakmap" | "weakset" | "iterator" => self.entries.iter().map(Entry::shown).collect(),
            "promise" => vec![self.settlement()],
            "typedarray" => self.properties.iter().filter(|item| item.is_index()).map(Self::quoted).collect(),
            _ => self.properties.iter().map(|property| property.member(is_list)).collect(),
        };
        parts.extend(self.overflow.then(|| "…".into()));
        let parts = parts.join(", ");
        match description {
            "Object" => format!("{{{parts}}}"),
            "Array(0)" | "Array(1)" => format!("[{parts}]"),
            _ if is_list => {
                let length = description.strip_prefix("Array").filter(|rest| rest.starts_with('('));
                format!("{} [{parts}]", length.unwrap_or(description))
            }
            _ => format!("{description} {{{parts}}}"),
        }
    }

    fn member(&self, in_list: bool) -> String {
        if in_list && self.is_index() { self.quoted() } else { format!("{}: {}", self.name, self.quoted()) }
    }

    fn is_index(&self) -> bool {
        self.name.parse::<u32>().is_ok()
    }

    fn settlement(&self) -> String {
        let slot = |name: &str| self.properties.iter().find(|property| property.name == name);
        let state = slot("[[PromiseState]]").map(Self::described).unwrap_or_default();
        match slot("[[PromiseResult]]").filter(|_| state != "pending") {
            Some(result) => format!("<{state}>: {}", result.quoted()),
            None => format!("<{state}>"),
        }
    }
}

impl Entry {
    fn shown(&self) -> String {
        match &self.key {
            Some(key) => format!("{} => {}", key.quoted(), self.value.quoted()),
            None => self.value.quoted(),
        }
    }
}
