//! Tools that send keys to the focused element.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionResult, Aim, Chord, spec};
use crate::{DataKind, Effect, Error, Need, Operation, Result, Spec, ToolSet};

const MAX_TYPED_CHARACTERS: usize = 10_000;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageType {
    pub text: String,
}

impl Operation for PageType {
    const SPEC: Spec = spec(
        "page_type",
        Effect::MayDestroy,
        ToolSet::All,
        "Type key by key into the focused element; \\n presses Enter, \\t Tab. page_fill is faster for plain fields.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Type text".into()
    }

    fn validate(&self) -> Result<()> {
        match self.text.chars().count() {
            0 => Err(Error::invalid("text is empty; to clear a field, use page_fill")),
            1..=MAX_TYPED_CHARACTERS => Ok(()),
            _ => Err(Error::invalid(format!("text is over {MAX_TYPED_CHARACTERS} characters; use page_fill"))),
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PagePress {
    pub key: String,
}

impl Operation for PagePress {
    const SPEC: Spec = spec(
        "page_press",
        Effect::MayDestroy,
        ToolSet::Compact,
        "Press a key or chord in the focused element: Enter, Shift+Tab, ControlOrMeta+A.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        let pastes =
            [false, true].into_iter().any(|mac| Chord::parse(&self.key, mac).is_ok_and(|chord| chord.pastes()));
        [Need::Act].into_iter().chain(pastes.then_some(Need::Personal(DataKind::Clipboard))).collect()
    }

    fn intent(&self) -> String {
        "Press a key".into()
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        Aim::key(&self.key).into_iter().collect()
    }

    fn validate(&self) -> Result<()> {
        // Whether ControlOrMeta repeats a modifier depends on the browser's platform, which is not known yet.
        Chord::parse(&self.key, false).or_else(|_| Chord::parse(&self.key, true)).map(drop)
    }
}
