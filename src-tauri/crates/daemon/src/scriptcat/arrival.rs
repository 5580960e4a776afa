//! One socket of a ScriptCat, from its proof to its end.

use std::{sync::Arc, time::Instant};

use sctl_api::{Code, Millis, Result, state::AuditRow};
use sctl_scriptcat::Greeting;
use sctl_store::{LEGACY_SCRIPTCAT, PairedScriptCat};
use sctl_wire::{
    Key,
    peer::{self, Applicant, Claim, Credential, Mode, Product, Proof},
    socket::{CLOSE_REFUSED, CLOSE_TRY_LATER, Socket},
};

use super::{ScriptCat, keys};
use crate::{
    clock,
    extension::Refusal,
    hub::{Hub, event_row},
    pairing::{self, Ticket},
    security::Incident,
};

/// An older ScriptCat that was forgotten dials twice a minute for ever, which would fill the audit log.
const STRANGER_REPORT_INTERVAL: Millis = 3_600_000;

/// A ScriptCat that awaits the last step of its handshake.
pub struct Arrival {
    id: String,
    opened: Instant,
    applicant: Applicant,
    standing: Standing,
}

enum Standing {
    Paired(ScriptCat),
    /// It knew the code.
    New(Ticket),
    /// It was paired before it had an ID, and has been updated since.
    Upgraded(ScriptCat, Key),
}

pub async fn authenticate(hub: &Arc<Hub>, socket: Socket, claim: &Claim, opened: Instant) -> Option<Arrival> {
    let id = claim.instance_id().unwrap_or(LEGACY_SCRIPTCAT);
    let checked = match claim.mode {
        Mode::Session => check_key(hub, id, claim).await,
        Mode::Pairing => check_code(hub, id, claim).await,
    };
    match checked {
        Ok((proof, standing)) => {
            Some(Arrival { id: id.into(), opened, applicant: peer::greet(socket, proof).await.ok()?, standing })
        }
        Err(refusal) => refusal.send(socket).await,
    }
}

pub async fn serve(hub: &Arc<Hub>, Arrival { id, opened, mut applicant, standing }: Arrival) {
    let cat = match accept(hub, &id, applicant.capabilities.peer.clone(), standing).await {
        Ok(cat) => cat,
        Err(error) => {
            tracing::warn!("a ScriptCat was refused: {}", error.message);
            return applicant.refuse(&error).await;
        }
    };
    let (methods, early) = (applicant.capabilities.methods.clone(), std::mem::take(&mut applicant.early));
    if let Ok(socket) = applicant.admit().await {
        cat.peer.serve(Greeting { socket, opened, methods, early }).await;
    }
}

/// A refusal with 1008 makes a newer ScriptCat stop dialling, so trouble that may pass gets another code.
async fn check_key(hub: &Hub, id: &str, claim: &Claim) -> Result<(Proof, Standing), Refusal> {
    let cats = &hub.scriptcats;
    let known = cats.with_id(id);
    let name = known.as_ref().map(|cat| cat.paired.name.clone());
    if let Some(cat) = known.or_else(|| cats.with_id(LEGACY_SCRIPTCAT)) {
        let key = keys::load(hub, &cat.paired.id).await.map_err(|trouble| {
            cats.key_trouble.lock().insert(cat.paired.id.clone(), trouble.to_string());
            Refusal(CLOSE_TRY_LATER, trouble.to_string())
        })?;
        cats.key_trouble.lock().remove(&cat.paired.id);
        if let Some(key) = key
            && let Some(proof) = claim.check(&Credential::Session(key.clone()))
        {
            return Ok((proof, if cat.paired.id == id { Standing::Paired(cat) } else { Standing::Upgraded(cat, key) }));
        }
    }
    if is_news(hub, id) {
        hub.report(Incident::HandshakeFailed, name.as_deref(), "a ScriptCat's key is not known; it must pair again")
            .await;
    }
    Err(Refusal(CLOSE_REFUSED, String::new()))
}

async fn check_code(hub: &Arc<Hub>, id: &str, claim: &Claim) -> Result<(Proof, Standing), Refusal> {
    // A mistyped code is tried again for ever, long after the window has ended.
    if hub.pairing.view().is_none() && !is_news(hub, id) {
        return Err(Refusal(CLOSE_REFUSED, String::new()));
    }
    let (proof, ticket) = pairing::check_code(hub, claim).await?;
    if id != LEGACY_SCRIPTCAT {
        return Ok((proof, Standing::New(ticket)));
    }
    // An older ScriptCat keeps the key as soon as it has the proof, so the key must be on the disk by then.
    match accept(hub, id, Product::default(), Standing::New(ticket)).await {
        Ok(cat) => Ok((proof, Standing::Paired(cat))),
        Err(error) => {
            tracing::error!("ScriptCat could not be paired: {}", error.message);
            Err(Refusal(CLOSE_TRY_LATER, error.message))
        }
    }
}

fn is_news(hub: &Hub, id: &str) -> bool {
    let (mut reported, now) = (hub.scriptcats.stranger_reported.lock(), clock::now());
    let is_repeat = id == LEGACY_SCRIPTCAT && reported.is_some_and(|at| now - at < STRANGER_REPORT_INTERVAL);
    if id == LEGACY_SCRIPTCAT && !is_repeat {
        *reported = Some(now);
    }
    !is_repeat
}

/// Keeps what a ScriptCat says about itself, and its key if that is new.
async fn accept(hub: &Arc<Hub>, id: &str, said: Product, standing: Standing) -> Result<ScriptCat> {
    let Product { name, product, product_version, extension_version } = said;
    let name = if id == LEGACY_SCRIPTCAT { id.into() } else { name.unwrap_or_default() };
    let paired_at = if let Standing::Paired(cat) = &standing { cat.paired.paired_at } else { clock::now() };
    let paired = PairedScriptCat { id: id.into(), name, product, product_version, extension_version, paired_at };
    if let Standing::Paired(cat) = &standing
        && cat.paired == paired
    {
        return Ok(cat.clone());
    }

    let changing = hub.scriptcats.changing.clone().lock_owned().await;
    check_name(hub, &paired)?;
    let is_current =
        |cat: &ScriptCat| hub.scriptcats.with_id(&cat.paired.id).is_some_and(|now| Arc::ptr_eq(&now.peer, &cat.peer));
    let (key, upgraded) = match standing {
        Standing::Paired(cat) if is_current(&cat) => return keep(hub, ScriptCat { paired, ..cat }).await,
        Standing::Upgraded(legacy, key) if is_current(&legacy) => (key, true),
        Standing::New(ticket) => (ticket.spend(hub)?, false),
        Standing::Paired(_) | Standing::Upgraded(..) => {
            return Err(Code::OperationExpired.error("the pairing ended meanwhile; pair again"));
        }
    };
    keys::save(hub, id, &key)?;
    let cat = keep(hub, hub.new_scriptcat(paired)).await?;
    let (hub, PairedScriptCat { id, name, .. }) = (hub.clone(), cat.paired.clone());
    let summary = if upgraded { "Kept the pairing of the updated ScriptCat" } else { "Paired the ScriptCat" };
    let row = event_row("sctl", "pairing", format!("{summary} named {name}"));
    hub.store.record(AuditRow { browser: Some(name), ..row }).await;
    if upgraded {
        hub.remove_scriptcat(LEGACY_SCRIPTCAT).await?;
    }
    tokio::spawn(async move {
        keys::move_to_keychain(&hub, &id, &key).await;
        drop(changing);
    });
    Ok(cat)
}

async fn keep(hub: &Hub, cat: ScriptCat) -> Result<ScriptCat> {
    hub.store.save_scriptcat(cat.paired.clone()).await?;
    hub.scriptcats.set(&cat.paired.id, Some(cat.clone()));
    hub.changes.announce();
    Ok(cat)
}

fn check_name(hub: &Hub, PairedScriptCat { id, name, .. }: &PairedScriptCat) -> Result<()> {
    crate::browsers::check_spelling(name)?;
    let is_reserved = name == LEGACY_SCRIPTCAT && id != LEGACY_SCRIPTCAT;
    match is_reserved || hub.scriptcats.find(|other| other.name == *name && other.id != *id).is_some() {
        true => Err(Code::Conflict.error(format!("the name {name} is taken; choose another in ScriptCat"))),
        false => Ok(()),
    }
}
