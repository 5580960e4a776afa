//! The steps that put a secret into one field.

use sctl_api::{
    Code, FrameUse,
    ops::{
        page::Locator,
        vault::{Reason, VaultFill},
    },
};
use sctl_guard::FilledField;
use serde_json::{Value, json};

use super::{
    Custody, Halt, Survey,
    entering::{loader, main_loader},
};
use crate::{
    fault::{Fault, Result},
    frame::Frame,
    tab::state::Navigation,
};

/// A field that has passed every check, and has the focus.
pub struct Aim {
    pub field: FilledField,
    frame: String,
    element: u32,
}

type Checked<T> = std::result::Result<T, Reason>;

impl Custody {
    pub async fn aim(&self, survey: &Survey, fill: &VaultFill) -> Result<Aim, Halt> {
        let aimed = self.persist(|| async {
            let Some((frame, element)) = self.find(&fill.element).await? else {
                return Ok(Err(Reason::ElementNotFound));
            };
            let check = |function| self.check(survey, &frame, function, json!([element, fill.field, fill.origins]));
            if let Err(reason) = check("checkField").await? {
                return Ok(Err(reason));
            }
            self.turn.allow(&frame, FrameUse::Act)?;
            let node = frame.node(element).await?["backendNodeId"].as_i64().unwrap_or_default();
            let field = FilledField { document: loader(&self.turn.tab, &frame.id), node };
            Ok(check("focusField").await?.map(|()| Aim { field, frame: frame.id.clone(), element }))
        });
        Ok(aimed.await??)
    }

    /// Checks all once more, since the marker took time to reach the disk.
    pub async fn arm(&self, survey: &Survey, aim: &Aim, fill: &VaultFill) -> Result<(), Halt> {
        Ok(self.recheck(survey, aim, "armField", json!([aim.element, fill.field, fill.origins])).await??)
    }

    /// Types the value, which no script is given. This is never repeated.
    pub async fn insert(&self, survey: &Survey, aim: &Aim, fill: &VaultFill) -> Result<(), Reason> {
        let value = fill.value.expose();
        let inserted = self.once(self.turn.tab.command("Input.insertText", json!({"text": value}))).await;
        let arguments = json!([aim.element, fill.field, fill.origins, value.encode_utf16().count()]);
        match (inserted, self.recheck(survey, aim, "confirmField", arguments).await) {
            (Ok(_), Ok(confirmed)) if main_loader(&self.turn.tab) == survey.document => confirmed,
            _ => Err(Reason::FillOutcomeUncertain),
        }
    }

    async fn find(&self, element: &str) -> Result<Option<(Frame, u32)>> {
        let number = ["@e", "ref_"].iter().find_map(|prefix| element.strip_prefix(prefix)?.parse::<u64>().ok());
        let element = number.map_or_else(|| element.into(), |number| format!("e{number}"));
        match self.turn.find(Locator::parse(&element)).await {
            Err(Fault::Failed(error))
                if matches!(
                    error.code,
                    Code::NotFound | Code::StaleRef | Code::TargetAmbiguous | Code::InvalidRequest | Code::TabTainted
                ) =>
            {
                Ok(None)
            }
            found => found.map(Some),
        }
    }

    async fn recheck(&self, survey: &Survey, aim: &Aim, function: &str, arguments: Value) -> Result<Checked<()>, Halt> {
        self.persist(|| async {
            if loader(&self.turn.tab, &aim.frame) != aim.field.document {
                return Ok(Err(Reason::ElementNotFound));
            }
            self.check(survey, &Frame::open(&self.turn.tab, &aim.frame).await?, function, arguments.clone()).await
        })
        .await
    }

    async fn check(&self, survey: &Survey, frame: &Frame, function: &str, arguments: Value) -> Result<Checked<()>> {
        let refusal: Option<Reason> = frame.call_unredacted(function, arguments).await?;
        let tab = &self.turn.tab;
        // The browser would hold the text back, and give it to the page that comes next.
        let is_leaving = function == "armField" && {
            let state = tab.state.lock();
            [&state.main, &frame.id].iter().any(|id| state.navigation(id) != Navigation::None)
        };
        let moved = is_leaving || main_loader(tab) != survey.document;
        Ok(refusal.or(moved.then_some(Reason::FillFailed)).map_or(Ok(()), Err))
    }
}
