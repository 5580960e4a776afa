//! The engine's part in protected entry: it redacts page text as that enters, and carries out the steps that the daemon
//! puts in order.

mod clean;
mod custody;
mod entering;
mod field;
mod form;

use std::sync::Arc;

use sctl_api::{Location, Request, Result, TabId};
use sctl_guard::{FilledField, Redactor};

pub(crate) use self::entering::{mark_fields, match_text, note_command, note_script, redact_answer, screen_event};
pub use self::{
    custody::{Custody, Halt, Survey},
    field::Aim,
    form::Stage,
};

/// What the daemon knows of the secrets in one browser's tabs.
pub trait Secrecy: Send + Sync {
    fn caution(&self, tab: TabId) -> Caution;

    /// Asked once the call has its turn, since the tab may have been tainted while it waited.
    fn admit(&self, tab: TabId, request: &Request) -> Result<()>;

    fn filled_fields(&self, tab: TabId) -> Vec<FilledField>;

    /// A caller's script is about to run in the main document with this loader ID, or in one of its frames.
    fn scripted(&self, tab: TabId, document: &str, page: &Location);
}

/// The default is that of a daemon that holds no secret.
#[derive(Default)]
pub struct Caution {
    pub redactor: Option<Arc<Redactor>>,
    pub tainted: bool,
    /// Its console and requests are not recorded.
    pub muted: bool,
}
