use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Millis;

/// A question for the person, worded once for every kind of dialog. All of it is plain text, never markup.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub id: u32,
    /// The question: who wants what, and where.
    pub title: String,
    /// What allowing means, in which browser, and that the client's name is its own claim.
    pub body: String,
    /// Lines that come from a page or a model, already cut short. A dialog sets them apart.
    pub quoted: Vec<String>,
    pub choices: Choices,
    /// The extension that allowing uninstalls. Chrome wants a click in the browser for that, so this question always
    /// goes to the approval window, which answers once the extension is gone.
    pub uninstall: Option<String>,
    /// When silence refuses the request. A dialog says so, and counts down.
    pub expires_at: Millis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Choices {
    /// Deny, Read only and Allow; this site or every site; for today or always.
    Site,
    /// Deny, Allow once and Always.
    OnceOrAlways,
    /// Deny and Allow once.
    Once,
    /// Deny and Allow, which answers `Always`.
    Lasting,
    /// Deny and Allow for 2 minutes, which answers `Once`.
    Lease,
    /// Deny and Done, which answers `Once`. The person has work to do in a tab first.
    Done,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "answer", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Answer {
    Deny,
    Site { read_only: bool, every_site: bool, always: bool },
    Once,
    Always,
}
