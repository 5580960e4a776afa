//! Fills a whole form and submits it, behind the gate.

use std::time::Duration;

use sctl_api::{
    Error, Result,
    ops::vault::{Field, Reason, Receipt, VaultEntry},
    state::{Marker, MarkerKind},
};
use sctl_guard::{Redactor, Values};
use sctl_page::{Custody, Halt, Stage, Survey};
use tokio::time::{interval, timeout};

use super::{
    ending,
    steps::{self, Errand, Executing},
};
use crate::pipeline::Job;

const CLEANUP_TIME: Duration = Duration::from_millis(2500);
/// No event tells that a page has removed a value, or that Chrome is ready to reset a history.
const CLEANUP_PAUSE: Duration = Duration::from_millis(50);

pub async fn enter(job: &Job<'_>, entry: &VaultEntry) -> Result<Receipt> {
    let errand = Errand::of(job)?;
    let _executing = Executing::begin(&errand.hub().vault);
    let (custody, survey) = match admit(&errand, entry).await {
        Ok(admitted) => admitted,
        Err(halt) => return steps::refused(halt, Reason::EntryRejected),
    };
    // On a task of its own: a caller that goes away must not leave the gate closed for want of a cleanup.
    let (owned, executing) = (entry.clone(), Executing::begin(&errand.hub().vault));
    let receipt = tokio::spawn(async move {
        let _executing = executing;
        behind_gate(&errand, &custody, &survey, &owned).await
    });
    receipt.await.map_err(Error::internal)
}

async fn admit(errand: &Errand, entry: &VaultEntry) -> Result<(Custody, Survey), Halt> {
    check_alone(errand)?;
    errand.check_no_capture()?;
    let custody = errand.custody().await;
    let survey = custody.survey().await?;
    errand.check_unscripted(&custody, &survey).await?;
    errand.use_request(&entry.request_id).await?;
    Ok((custody, survey))
}

fn check_alone(errand: &Errand) -> Result<(), Reason> {
    if errand.hub().presence.calls() > 1 { Err(Reason::ActionActive) } else { Ok(()) }
}

async fn behind_gate(errand: &Errand, custody: &Custody, survey: &Survey, entry: &VaultEntry) -> Receipt {
    let (vault, key) = (&errand.hub().vault, (errand.browser.id.as_str(), errand.tab));
    let values: Values = entry.fields.iter().map(|field| (field.field, field.value.clone())).collect();
    let marker = errand.marker(MarkerKind::Gate, &entry.target_id, vec![entry.origin.clone()]);
    let marker = Marker { selectors: entry.selectors(), ..marker };
    vault.state().ledger.enter(marker, values.clone(), survey.document.clone(), None);
    let ready = async {
        // A call may have slipped in before the gate closed.
        check_alone(errand).and(errand.check_no_capture())?;
        vault.save().await.map_err(|_| Reason::JournalUnavailable)?;
        if survey.history_entries != 1 {
            return Err(Reason::EntryRejected);
        }
        custody.check_form(survey, entry).await.map_err(|_| Reason::EntryRejected)?;
        match custody.enter_form(survey, entry).await {
            Some(Stage::Untouched) => Err(Reason::EntryRejected),
            stage => Ok(stage),
        }
    };
    let stage = match ready.await {
        Ok(stage) => stage,
        Err(reason) => {
            vault.withdraw(MarkerKind::Gate, key).await;
            errand.browser.engine.forget_secrets(errand.tab).await;
            return Receipt::failed(reason);
        }
    };
    vault.state().past(key.0).muted.insert(errand.tab);
    custody.clear_records();

    let secrets = Redactor::new(values.iter().filter(|(field, _)| *field != Field::Username));
    let clean = timeout(CLEANUP_TIME, clean_up(custody, survey, &entry.origin, secrets.as_ref())).await.is_ok();
    if clean {
        ending::lift(errand.hub(), &errand.browser, MarkerKind::Gate, errand.tab).await;
    } else {
        custody.empty_form(survey).await;
    }
    match (stage, clean) {
        (None, _) => Receipt::indeterminate(Reason::EntryOutcomeUncertain, true),
        (Some(Stage::Submitted), true) => Receipt::SUBMITTED,
        (Some(_), true) => Receipt::indeterminate(Reason::EntryRejected, false),
        (Some(stage), false) => Receipt::indeterminate(Reason::CleanupUnverified, stage == Stage::Submitted),
    }
}

/// Returns once the form's document has given way to a clean one of the same origin.
async fn clean_up(custody: &Custody, survey: &Survey, origin: &str, secrets: Option<&Redactor>) {
    let mut pauses = interval(CLEANUP_PAUSE);
    loop {
        pauses.tick().await;
        if let Some((document, url)) = custody.present().await
            && document != survey.document
            && steps::origin_of(&url).is_some_and(|reached| reached == origin)
            && !custody.has_frames()
            && custody.cleanse(&document, secrets).await == Some(true)
            && !custody.has_frames()
        {
            return;
        }
    }
}
