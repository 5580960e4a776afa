//! Flow files.

use jsonc_parser::{CollectOptions, ast, common::Ranged};
use sctl_api::{
    Millis,
    ops::flow::{SavedFlow, Step, Warning},
    text,
};
use serde::Serialize;
use serde_json::Value;

use crate::{
    steps::{self, Source},
    vars::{self, Vars},
};

pub const MOST_BYTES: usize = 4 * 1024 * 1024;
const KEYS: [&str; 6] = ["$schema", "version", "name", "origin", "vars", "steps"];
const NOT_JSON: &str = "flow file is not valid JSON";

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Flow {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// With their defaults.
    #[serde(skip_serializing_if = "Vars::is_empty")]
    pub vars: Vars,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileError {
    /// Readers of reports match on it, so the place stands apart.
    pub message: String,
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

impl std::fmt::Display for FileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.place {
            Some(Place { line, cause, .. }) if *cause == self.message => write!(f, "line {line}: {cause}"),
            Some(Place { line, cause, .. }) => write!(f, "{}: line {line}: {cause}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// A message, the key that it is about, and the index if that is `steps`.
type Flaw = (String, &'static str, Option<usize>);

impl Flow {
    /// Takes UTF-8, or UTF-16 with a byte order mark, and allows comments and trailing commas.
    pub fn load(bytes: &[u8]) -> Result<(Self, Vec<Warning>), FileError> {
        if bytes.len() > MOST_BYTES {
            return Err(FileError { message: "flow file is larger than 4 MiB".into(), place: None });
        }
        let (source, _, garbled) = encoding_rs::UTF_8.decode(bytes);
        let fail = |message: &str, cause: &str, offset: usize| {
            let before = &source[..source.floor_char_boundary(offset)];
            let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
            let place = Place { line: before.matches('\n').count() + 1, column, cause: cause.into() };
            FileError { message: message.into(), place: Some(place) }
        };
        if let Some(offset) = source.find(|c| c == '\0' || (garbled && c == char::REPLACEMENT_CHARACTER)) {
            return Err(fail(NOT_JSON, "the text is not UTF-8; save the file in that encoding", offset));
        }
        let parsed = jsonc_parser::parse_to_ast(&source, &CollectOptions::default(), &sctl_api::text::JSONC)
            .map_err(|cause| fail(NOT_JSON, &cause.kind().to_string(), cause.range().start))?;
        let tree = parsed.value.ok_or_else(|| fail(NOT_JSON, "the file is empty", 0))?;
        Self::read(&tree.clone().into())
            .map_err(|(message, key, index)| fail(&message, &message, offset_of(&tree, key, index)))
    }

    fn read(file: &Value) -> Result<(Self, Vec<Warning>), Flaw> {
        let at = |key: &'static str, message: &str| (message.to_owned(), key, None);
        let fields = file.as_object().ok_or_else(|| at("", "flow file must be an object"))?;
        if file["version"].as_f64() != Some(1.0) {
            let shown = |version: &Value| steps::as_text(version).unwrap_or_else(|| version.to_string());
            let version = fields.get("version").map_or("undefined".into(), shown);
            return Err(at("version", &format!("unsupported flow version: {}", text::label(&version, 40))));
        }
        let trimmed = |key: &str| file[key].as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
        let name = trimmed("name").ok_or_else(|| at("name", "flow name is required"))?;
        let written = steps::list(&file["steps"]).map_err(|error| at("steps", &error.message))?;
        let (steps, mut warnings) =
            steps::parse(written, Source::File).map_err(|bad| (bad.message, "steps", Some(bad.index)))?;
        let vars = vars::parse(&file["vars"]).map_err(|error| at("vars", &error.message))?;

        let unknown = fields.keys().filter(|key| !KEYS.contains(&key.as_str()));
        warnings.extend(unknown.map(|key| Warning { step: 0, message: steps::unknown_key(key, KEYS.into_iter()) }));
        let flow = Self { name, origin: trimmed("origin"), vars, steps };
        warnings.extend(vars::undeclared(&flow));
        warnings.sort_by_key(|warning| warning.step);
        Ok((flow, warnings))
    }

    /// A saved flow's file, as lists show it.
    pub fn describe_file(name: &str, saved_at: Millis, content: sctl_api::Result<Vec<u8>>) -> SavedFlow {
        let loaded = content.map_err(|error| error.message);
        match loaded.and_then(|content| Self::load(&content).map_err(|error| error.to_string())) {
            Ok((flow, warnings)) => SavedFlow { warnings, ..flow.describe(name, saved_at) },
            Err(problem) => SavedFlow { problem: Some(problem), ..Self::default().describe(name, saved_at) },
        }
    }

    pub fn describe(&self, name: &str, saved_at: Millis) -> SavedFlow {
        SavedFlow {
            name: name.into(),
            saved_at,
            origin: self.origin.clone(),
            steps: self.steps.iter().map(Step::in_full).collect(),
            vars: self.vars.clone().into_iter().collect(),
            warnings: Vec::new(),
            problem: None,
        }
    }

    pub fn to_file(&self) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            version: u8,
            #[serde(flatten)]
            flow: &'a Flow,
        }
        serde_json::to_string_pretty(&File { version: 1, flow: self }).unwrap_or_default() + "\n"
    }
}

fn offset_of(tree: &ast::Value<'_>, key: &str, index: Option<usize>) -> usize {
    let Some(property) = tree.as_object().and_then(|object| object.get(key)) else { return tree.start() };
    let step = index.and_then(|index| property.value.as_array()?.elements.get(index));
    step.map_or(property.start(), Ranged::start)
}
