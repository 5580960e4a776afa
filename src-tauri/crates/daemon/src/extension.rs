//! One connection of an extension: whose it is, and a browser's from its proof to its end.

use std::{sync::Arc, time::Instant};

use sctl_api::Code;
use sctl_browser::{
    bundle,
    relay::{Display, Notice, Relay},
};
use sctl_store::PairedBrowser;
use sctl_wire::{
    Key,
    peer::{self, Applicant, Capabilities, Claim, Credential, Kind, Mode, Product, Proof},
    socket::{self, CLOSE_REFUSED, CLOSE_TRY_LATER, Socket},
};

use crate::{
    hub::Hub,
    online::Online,
    pairing::{self, Ticket},
    scriptcat,
    security::Incident,
};

/// An extension that has proved that it holds a key, or the code.
pub enum Arrival {
    Browser(Browser),
    ScriptCat(scriptcat::Arrival),
}

pub struct Browser {
    id: String,
    origin: Option<String>,
    applicant: Applicant,
    ticket: Option<Ticket>,
}

/// A close code, and a reason that the popup shows.
pub struct Refusal(pub u16, pub String);

impl Refusal {
    pub async fn send<T>(self, socket: Socket) -> Option<T> {
        socket::close(socket, self.0, &self.1).await;
        None
    }
}

pub async fn authenticate(hub: &Arc<Hub>, mut socket: Socket, origin: Option<String>) -> Option<Arrival> {
    let opened = Instant::now();
    let claim = peer::challenge(&mut socket).await.ok()?;
    if claim.kind() == Kind::ScriptCat {
        return scriptcat::authenticate(hub, socket, &claim, opened).await.map(Arrival::ScriptCat);
    }
    let id = claim.instance_id()?;
    let checked = match claim.mode {
        Mode::Session => check_key(hub, id, &claim).await.map(|proof| (proof, None)),
        Mode::Pairing => pairing::check_code(hub, &claim).await.map(|(proof, ticket)| (proof, Some(ticket))),
    };
    match checked {
        Ok((proof, ticket)) => {
            let applicant = peer::greet(socket, proof).await.ok()?;
            Some(Arrival::Browser(Browser { id: id.into(), origin, applicant, ticket }))
        }
        Err(refusal) => refusal.send(socket).await,
    }
}

async fn check_key(hub: &Hub, id: &str, claim: &Claim) -> Result<Proof, Refusal> {
    let paired = hub.browsers.named(id).filter(|paired| paired.id == id);
    let mut key = None;
    if let Some(paired) = &paired {
        let loaded = hub.keys.load(&paired.id, paired.key_storage).await.map_err(|cause| cause.to_string());
        hub.browsers.set_key_trouble(&paired.id, loaded.as_ref().err().cloned());
        key = loaded.map_err(|trouble| Refusal(CLOSE_TRY_LATER, trouble))?.as_deref().and_then(Key::from_hex);
    }
    if let Some(proof) = key.and_then(|key| claim.check(&Credential::Session(key))) {
        return Ok(proof);
    }
    let name = paired.as_ref().map(|paired| paired.name.as_str());
    hub.report(Incident::HandshakeFailed, name, "a browser's key is not known; it must pair again").await;
    Err(Refusal(CLOSE_REFUSED, String::new()))
}

pub async fn serve(hub: &Arc<Hub>, arrival: Arrival) {
    match arrival {
        Arrival::Browser(browser) => serve_browser(hub, browser).await,
        Arrival::ScriptCat(arrival) => scriptcat::serve(hub, arrival).await,
    }
}

async fn serve_browser(hub: &Arc<Hub>, Browser { id, origin, mut applicant, ticket }: Browser) {
    let enrolled = match ticket {
        Some(ticket) => pairing::enroll(hub, &id, &mut applicant, ticket).await,
        None => update_record(hub, &id, &applicant.capabilities.peer).await,
    };
    match enrolled {
        Ok(true) => {}
        Ok(false) => return socket::close(applicant.socket, socket::CLOSE_GOING_AWAY, "").await,
        Err(error) => {
            tracing::error!("a browser could not be paired: {}", error.message);
            return applicant.refuse(&error).await;
        }
    }
    let Capabilities { methods, lacks, digest, headless, started_at, .. } = applicant.capabilities.clone();
    let Ok(socket) = applicant.admit().await else { return };
    let relay = Relay::new(methods, lacks);
    // Outside developer mode, which a headless browser is not in, Chrome turns off an unpacked extension that reloads.
    if digest.is_some_and(|digest| digest != *bundle::DIGEST) && !headless && refresh(hub, &id) {
        // Reloading ends the socket, and the new code connects by itself.
        let reload = relay.chrome::<serde_json::Value>("runtime.reload", serde_json::json!([]));
        let reloaded = async { tokio::join!(relay.run(socket, drop), reload) };
        let _ = tokio::time::timeout(socket::HANDSHAKE_TIME, reloaded).await;
        return;
    }

    let online = Arc::new(Online { origin, headless, started_at, ..Online::new(hub, id, relay, None) });
    stay(hub, &online, socket).await;
}

async fn stay(hub: &Arc<Hub>, online: &Arc<Online>, socket: Socket) {
    if !hub.browsers.connect(online) {
        return;
    }
    hub.claims.forget_earlier_runs(online);
    let name = hub.browsers.name_of(&online.id);
    hub.report(Incident::HandshakeOk, Some(&name), &format!("{name} is online")).await;
    tokio::select! {
        () = online.relay.run(socket, |notice| on_notice(hub, online, notice)) => {}
        () = keep_display(hub, online) => {}
        () = online.hang_up.cancelled() => {}
    }
    hub.browsers.disconnect(online);
    let gone = Code::OperationExpired.error("the browser disconnected before the person answered; try again");
    hub.trust.void(|waiting| waiting.question.asker.browser == online.id, &gone);
    tracing::info!("{name} is offline");
}

/// Keeps the versions that a browser reports. False if it was forgotten meanwhile.
async fn update_record(hub: &Hub, id: &str, said: &Product) -> sctl_api::Result<bool> {
    let Some(known) = hub.browsers.named(id) else { return Ok(false) };
    let Product { product, product_version, extension_version, .. } = said.clone();
    let updated = PairedBrowser { product, product_version, extension_version, ..known.clone() };
    if updated != known {
        hub.browsers.put(updated.clone());
        // A full disk must not keep a paired browser out.
        if let Err(cause) = hub.store.save_browser(updated).await {
            tracing::error!("{cause}");
        }
    }
    Ok(true)
}

/// Brings the extension's folder up to date, and says whether this browser should now reload from it.
fn refresh(hub: &Hub, id: &str) -> bool {
    hub.browsers.claim_refresh(id)
        && bundle::install(&hub.data_dir, &hub.address)
            .inspect(|_| tracing::info!("{} runs an outdated extension, and reloads it", hub.browsers.name_of(id)))
            .inspect_err(|cause| tracing::error!("the extension's folder could not be refreshed: {cause}"))
            .is_ok()
}

pub fn on_notice(hub: &Arc<Hub>, online: &Arc<Online>, notice: Notice) {
    crate::vault::notice(hub, online, &notice);
    let hub = hub.clone();
    match notice {
        Notice::TabRemoved(tab) => {
            online.tab_closed(tab);
            hub.claims.forget(&online.id, |held| held == tab);
        }
        Notice::TabOpened { .. } | Notice::TabReplaced { .. } => {}
        Notice::Answer { prompt, answer } => {
            if display(&hub, online).prompt.is_some_and(|shown| shown.id == prompt) {
                tokio::spawn(async move { hub.answer(prompt, answer).await });
            }
        }
        Notice::Pause(paused) => {
            tokio::spawn(async move { hub.switch_pause(paused).await.inspect_err(|error| tracing::error!("{error}")) });
        }
    }
}

async fn keep_display(hub: &Hub, online: &Online) {
    let mut shown = None;
    loop {
        let next = hub.changes.until(|| Some(display(hub, online)).filter(|next| shown.as_ref() != Some(next))).await;
        online.relay.show(shown.insert(next));
    }
}

fn display(hub: &Hub, online: &Online) -> Display {
    let prompts = hub.prompts(Some(&online.id));
    Display {
        name: hub.browsers.name_of(&online.id),
        paused: hub.trust.is_paused(),
        waiting: prompts.len(),
        prompt: prompts.into_iter().next().filter(|prompt| hub.person.is_none() || prompt.uninstall.is_some()),
    }
}
