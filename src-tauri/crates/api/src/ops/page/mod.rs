//! The page tools.

mod aim;
mod forms;
mod inspect;
mod keyboard;
mod keys;
mod navigate;
mod pointer;
pub mod read;
mod session;

pub use aim::Aim;
pub use forms::{PageFill, PageSelect, PageUpload};
pub use inspect::{Evaluated, ImageFormat, PageEval, PageScreenshot, Screenshot};
pub use keyboard::{PagePress, PageType};
pub use keys::{Chord, Key};
pub use navigate::{Condition, LoadState, NavigateAction, Navigated, PageNavigate, PageWait};
pub use pointer::{Button, Modifier, PageClick, PageDrag, PageHover, PageScroll, Spot};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use session::{ColorScheme, Detached, DialogAction, DialogHandled, PageDetach, PageDialog, PageEmulate};

use crate::{Effect, Entry, Error, Result, Scope, Spec, TabId, ToolSet};

pub(crate) fn entries() -> Vec<Entry> {
    let mut entries = vec![Entry::of::<PageNavigate>()];
    entries.extend(read::entries());
    entries.extend([
        Entry::of::<PageClick>(),
        Entry::of::<PageHover>(),
        Entry::of::<PageFill>(),
        Entry::of::<PageType>(),
        Entry::of::<PagePress>(),
        Entry::of::<PageSelect>(),
        Entry::of::<PageUpload>(),
        Entry::of::<PageScroll>(),
        Entry::of::<PageDrag>(),
        Entry::of::<PageWait>(),
        Entry::of::<PageScreenshot>(),
        Entry::of::<PageEval>(),
        Entry::of::<PageDialog>(),
        Entry::of::<PageEmulate>(),
        Entry::of::<PageDetach>(),
    ]);
    entries
}

const fn spec(name: &'static str, effect: Effect, set: ToolSet, description: &'static str) -> Spec {
    Spec { name, description, scope: Scope::PAGE, effect, set: Some(set), untrusted: true }
}

/// The arguments that name an element.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Target {
    /// From a snapshot: e13
    pub r#ref: Option<String>,
    /// Or CSS
    pub selector: Option<String>,
    /// Or label
    pub name: Option<String>,
    pub role: Option<String>,
    pub near: Option<String>,
}

/// A control as a person would name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Label<'a> {
    pub name: &'a str,
    pub role: Option<&'a str>,
    /// Text in its row or card, or before it.
    pub near: Option<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Locator<'a> {
    Ref(&'a str),
    /// CSS, in the main document.
    Selector(&'a str),
    Label(Label<'a>),
}

impl<'a> Locator<'a> {
    /// For an argument that takes either kind.
    pub fn parse(text: &'a str) -> Self {
        match text.strip_prefix('e') {
            Some(digits) if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => Self::Ref(text),
            _ => Self::Selector(text),
        }
    }
}

impl Target {
    pub fn optional(&self) -> Result<Option<Locator<'_>>> {
        let (role, near) = (self.role.as_deref(), self.near.as_deref());
        match (&self.r#ref, &self.selector) {
            (None, None) if let Some(name) = &self.name => Ok(Some(Locator::Label(Label { name, role, near }))),
            _ if self.name.is_some() => Err(Error::invalid("give name without ref or selector")),
            _ if role.or(near).is_some() => Err(Error::invalid("role and near go with name, the control's label")),
            (Some(_), Some(_)) => Err(Error::invalid("give ref or selector, not both")),
            (Some(reference), None) => Ok(Some(Locator::Ref(reference))),
            // No element is named e13, so a ref was meant.
            (None, selector) => Ok(selector.as_deref().map(Locator::parse)),
        }
    }

    pub fn required(&self) -> Result<Locator<'_>> {
        self.optional()?.ok_or_else(|| {
            Error::invalid("name the element: give ref (from a snapshot), name (its label) or selector (CSS)")
        })
    }
}

/// The page after an action.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionResult {
    pub tab_id: TabId,
    pub url: String,
    pub title: String,
    /// The main document was replaced, or changed its URL in place.
    pub navigated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_tab_id: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download: Option<Download>,
    /// The field for which the browser's own validation stopped a form, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invalid: Option<String>,
    /// What appeared, vanished or changed, in lines like a snapshot's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Download {
    pub id: u32,
    /// The file's path, or only its name while the browser has not chosen a place.
    pub filename: String,
}

/// The page after a field was set.
#[derive(Debug, Serialize, Deserialize)]
pub struct FieldResult {
    #[serde(flatten)]
    pub action: ActionResult,
    /// What the page kept, when that is not what was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}
