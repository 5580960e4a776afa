//! Fills one field with a secret.

use sctl_api::{
    Code, Operation, Result,
    ops::vault::{Reason, Receipt, VaultFill},
    state::MarkerKind,
};
use sctl_page::{Aim, Custody, Halt, Survey};
use sctl_store::Note;

use super::steps::{self, Errand, Executing};
use crate::pipeline::Job;

/// For the handler of an operation that acts on a tab. An error is the guard's refusal, or a fault in the arguments.
pub async fn fill(job: &Job<'_>, fill: &VaultFill) -> Result<Receipt> {
    fill.validate()?;
    let errand = Errand::of(job)?;
    let _executing = Executing::begin(&errand.hub().vault);
    let custody = errand.custody().await;
    let receipt = match prepare(&errand, &custody, fill).await {
        Ok((survey, aim)) => match custody.insert(&survey, &aim, fill).await {
            Ok(()) => Receipt::FILLED,
            Err(reason) => Receipt::indeterminate(reason, false),
        },
        Err(Halt::Failed(error)) if error.code == Code::InternalError => Receipt::failed(Reason::ElementCheckFailed),
        Err(halt) => steps::refused(halt, Reason::FillFailed)?,
    };
    Ok(receipt)
}

/// All that comes before the value is sent.
async fn prepare(errand: &Errand, custody: &Custody, fill: &VaultFill) -> Result<(Survey, Aim), Halt> {
    let (vault, key) = (&errand.hub().vault, (errand.browser.id.as_str(), errand.tab));
    let in_time = || if fill.deadline.is_some_and(steps::has_passed) { Err(Reason::DeadlinePassed) } else { Ok(()) };
    let survey = custody.survey().await?;
    errand.check_unscripted(custody, &survey).await?;
    errand.check_no_capture()?;
    // Lifting the taint will erase the tab's history.
    let is_dedicated = survey.history_entries == 1
        || vault.is_tainted(key.0, key.1)
        || errand.browser.managed.as_ref().is_some_and(|managed| managed.launched)
        || errand.browser.tabs.lock().opened_by.contains_key(&errand.tab);
    if !is_dedicated && !errand.is_noted(Note::Created, &survey.target_id).await? {
        return Err(Reason::TabNotDedicated.into());
    }
    if let Some(id) = &fill.request_id {
        errand.use_request(id).await?;
    }
    if !survey.url.starts_with("http") || steps::origin_of(&survey.url).is_none_or(|top| !fill.origins.contains(&top)) {
        return Err(Reason::OriginMismatch.into());
    }
    in_time()?;
    let aim = custody.aim(&survey, fill).await?;

    let was_tainted = vault.is_tainted(key.0, key.1);
    let marker = errand.marker(MarkerKind::Taint, &survey.target_id, fill.origins.clone());
    let value = vec![(fill.field, fill.value.clone())];
    vault.state().ledger.enter(marker, value, survey.document.clone(), Some(aim.field.clone()));
    let armed = async {
        vault.save().await.map_err(|_| Reason::JournalUnavailable)?;
        // From here on neither can begin, but one may have since the first look.
        errand.check_no_capture()?;
        errand.check_unscripted(custody, &survey).await?;
        in_time()?;
        custody.arm(&survey, &aim, fill).await
    };
    match armed.await {
        Ok(()) => custody.clear_records(),
        Err(halt) if was_tainted => return Err(halt),
        Err(halt) => {
            vault.withdraw(MarkerKind::Taint, key).await;
            errand.browser.engine.forget_secrets(errand.tab).await;
            return Err(halt);
        }
    }
    Ok((survey, aim))
}
