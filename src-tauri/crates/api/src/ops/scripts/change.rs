use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fields, MAX_SOURCE_BYTES, Uuid, tool};
use crate::{Code, Effect, Error, Need, Operation, Result, Spec};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ScriptsInstall {
    pub url: Option<String>,
    pub code: Option<String>,
}

impl Operation for ScriptsInstall {
    const SPEC: Spec = tool(
        "scripts_install_request",
        Effect::MayDestroy,
        "Install a userscript from url or code. It replaces one with the same @name and @namespace. \
         Waits for the person.",
    );
    type Output = Fields;

    fn needs(&self) -> Vec<Need> {
        vec![self.url.as_ref().map_or(Need::Free, |url| Need::Mention(vec![url.clone()]))]
    }

    fn intent(&self) -> String {
        "Install a userscript".into()
    }

    fn validate(&self) -> Result<()> {
        match (&self.url, &self.code) {
            (Some(url), None) if Self::is_web_address(url) => Ok(()),
            (Some(_), None) => Err(Error::invalid("url must begin with http:// or https://; send a file as code")),
            (None, Some(code)) => fits(code, "code"),
            _ => Err(Error::invalid("give exactly one of url and code")),
        }
    }
}

impl ScriptsInstall {
    pub fn is_web_address(text: &str) -> bool {
        let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ScriptsEdit {
    pub uuid: Uuid,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Edit {
    pub old_text: String,
    pub new_text: String,
    pub replace_all: Option<bool>,
}

impl Operation for ScriptsEdit {
    const SPEC: Spec = tool(
        "scripts_edit_request",
        Effect::MayDestroy,
        "Replace literal text in a userscript, in order, all or none. oldText must occur once, unless replaceAll. \
         Waits for the person.",
    );
    type Output = Fields;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        format!("Edit userscript {}", self.uuid)
    }

    fn validate(&self) -> Result<()> {
        self.edits.iter().enumerate().try_for_each(|(index, edit)| match edit.old_text.is_empty() {
            true => Err(Error::invalid(format!("edits[{index}].oldText must not be empty"))),
            false => fits(&edit.old_text, "an oldText").and(fits(&edit.new_text, "a newText")),
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ScriptsToggle {
    pub uuid: Uuid,
    pub enable: bool,
}

impl Operation for ScriptsToggle {
    const SPEC: Spec =
        tool("scripts_toggle_request", Effect::MayDestroy, "Turn a userscript on or off. Waits for the person.");
    type Output = Fields;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        format!("Turn {} userscript {}", if self.enable { "on" } else { "off" }, self.uuid)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ScriptsDelete {
    pub uuid: Uuid,
}

impl Operation for ScriptsDelete {
    const SPEC: Spec = tool("scripts_delete_request", Effect::MayDestroy, "Delete a userscript. Waits for the person.");
    type Output = Fields;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Free]
    }

    fn intent(&self) -> String {
        format!("Delete userscript {}", self.uuid)
    }
}

fn fits(source: &str, what: &str) -> Result<()> {
    match source.len() {
        ..=MAX_SOURCE_BYTES => Ok(()),
        size => Err(Code::PayloadTooLarge
            .error(format!("{what} has {size} bytes, and a script holds 2 MiB at most; load libraries by @require"))),
    }
}
