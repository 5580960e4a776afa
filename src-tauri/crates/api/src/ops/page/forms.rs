//! Tools that set a field.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionResult, Aim, FieldResult, Target, spec};
use crate::{Effect, Error, Need, Operation, Result, Spec, ToolSet, text};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageFill {
    #[serde(flatten)]
    pub target: Target,
    pub text: String,
}

impl Operation for PageFill {
    const SPEC: Spec = spec(
        "page_fill",
        Effect::MayDestroy,
        ToolSet::Compact,
        "Replace the text of a field or editor. Returns value if the page kept something else.",
    );
    type Output = FieldResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Fill a field".into()
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        self.target.aims()
    }

    fn validate(&self) -> Result<()> {
        self.target.required().map(drop)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageSelect {
    #[serde(flatten)]
    pub target: Target,
    pub values: Vec<String>,
}

impl Operation for PageSelect {
    const SPEC: Spec =
        spec("page_select", Effect::MayDestroy, ToolSet::Compact, "Choose options of a <select> by value or text.");
    type Output = FieldResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Choose an option".into()
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        self.target.aims()
    }

    fn validate(&self) -> Result<()> {
        self.target.required().map(drop)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageUpload {
    #[serde(flatten)]
    pub target: Target,
    /// Absolute paths
    pub files: Vec<PathBuf>,
}

impl Operation for PageUpload {
    const SPEC: Spec = spec(
        "page_upload",
        Effect::MayDestroy,
        ToolSet::All,
        "Give local files to a file input, even a hidden one, or to a button that opens a file chooser.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act, Need::Files(self.files.clone())]
    }

    fn intent(&self) -> String {
        match self.files.len() {
            1 => "Upload a file".into(),
            count => format!("Upload {count} files"),
        }
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        self.target.aims()
    }

    fn validate(&self) -> Result<()> {
        if let Some(path) = self.files.iter().find(|path| !path.is_absolute()) {
            let path = text::label(&path.to_string_lossy(), 200);
            return Err(Error::invalid(format!("\"{path}\" is a relative path; give the absolute one")));
        }
        self.target.required().map(drop)
    }
}
