//! The steps that fill a whole form and submit it.

use sctl_api::ops::vault::{Reason, VaultEntry};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{Custody, Halt, Survey, entering::main_loader};
use crate::{fault::Result, frame::Frame};

/// How far the page's one turn got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Untouched,
    Touched,
    Submitted,
}

impl Custody {
    /// The page is told no value yet.
    pub async fn check_form(&self, survey: &Survey, entry: &VaultEntry) -> Result<(), Halt> {
        let fits = self.persist(|| async {
            let Some(main) = self.original(survey).await? else { return Ok(false) };
            Ok(main.call("checkForm", json!([form(entry)])).await? && !self.has_frames())
        });
        if fits.await? { Ok(()) } else { Err(Reason::EntryRejected.into()) }
    }

    /// None if the page did not say what became of it. This is never repeated.
    pub async fn enter_form(&self, survey: &Survey, entry: &VaultEntry) -> Option<Stage> {
        let Ok(Some(main)) = self.once(self.original(survey)).await else { return Some(Stage::Untouched) };
        let values: Vec<_> = entry.fields.iter().map(|field| &field.value).collect();
        self.once(main.call_unredacted("enterForm", json!([form(entry), values]))).await.ok()
    }

    /// Does nothing if the form's document has gone.
    pub async fn empty_form(&self, survey: &Survey) {
        if let Ok(Some(main)) = self.once(self.original(survey)).await {
            drop(self.once(main.call::<IgnoredAny>("emptyForm", json!([]))).await);
        }
    }

    pub fn has_frames(&self) -> bool {
        self.turn.tab.state.lock().frames.len() > 1
    }

    async fn original(&self, survey: &Survey) -> Result<Option<Frame>> {
        let main = self.turn.any_main().await?;
        Ok((main_loader(&self.turn.tab) == survey.document && main.is_current()).then_some(main))
    }
}

fn form(VaultEntry { origin, deadline, fields, submit, .. }: &VaultEntry) -> Value {
    let fields: Vec<_> = fields.iter().map(|field| json!({"field": field.field, "selector": field.selector})).collect();
    json!({"origin": origin, "deadline": deadline, "fields": fields, "submit": submit})
}
