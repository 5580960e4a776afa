//! Pairing a browser: checking its code, waiting for the person's click, and keeping its key.

mod desk;

use sctl_api::{
    Code, Error, Result,
    state::{AuditRow, Offer},
};
use sctl_store::PairedBrowser;
use sctl_wire::{
    Key,
    peer::{Applicant, Claim, Credential, Product, Proof},
    socket::{self, CLOSE_REFUSED, CLOSE_TRY_LATER},
};

pub use self::desk::PairingDesk;
use self::desk::{Attempt, Serial};
use crate::{
    clock,
    extension::Refusal,
    hub::{Hub, event_row},
    security::Incident,
};

/// The window whose code an extension knew, and the key that it was handed.
pub struct Ticket(Serial, Key);

impl Ticket {
    /// For a ScriptCat, whose code is always typed and so needs no click.
    pub fn spend(self, hub: &Hub) -> Result<Key> {
        let ended = || Code::OperationExpired.error("the pairing code has been used, or has expired; get a new one");
        hub.pairing.spend(self.0).then_some(self.1).ok_or_else(ended)
    }
}

pub async fn check_code(hub: &Hub, claim: &Claim) -> Result<(Proof, Ticket), Refusal> {
    let key = Key::generate();
    let reason =
        match hub.pairing.attempt(clock::now(), |code| claim.check(&Credential::Pairing(code.clone(), key.clone()))) {
            Attempt::Right(serial, proof) => return Ok((proof, Ticket(serial, key))),
            Attempt::Wrong => "the pairing code was wrong",
            Attempt::NoWindow => "no pairing window is open",
            Attempt::TooMany => {
                hub.report(Incident::PairingRateLimited, None, "too many wrong pairing codes").await;
                return Err(Refusal(CLOSE_TRY_LATER, "Too many wrong codes were tried. Wait a minute.".into()));
            }
        };
    hub.report(Incident::PairingFailed, None, reason).await;
    Err(Refusal(CLOSE_REFUSED, String::new()))
}

/// False if the window ended, another browser used the code, or this one left.
pub async fn enroll(hub: &Hub, id: &str, applicant: &mut Applicant, Ticket(serial, key): Ticket) -> Result<bool> {
    let Product { product, product_version, extension_version, .. } = applicant.capabilities.peer.clone();
    let name = hub.browsers.name_for(id, product.as_deref());
    let offer = Offer { id: id.into(), name, product: product.clone(), product_version: product_version.clone() };
    let left = async { while socket::next_text(&mut applicant.socket).await.is_ok() {} };
    let accepted = tokio::select! {
        accepted = hub.pairing.use_up(serial, offer, applicant.capabilities.offered) => accepted,
        () = left => false,
    };
    if !accepted {
        return Ok(false);
    }

    hub.trust.adopt(id).await?;
    let key_storage = hub.keys.save(id, key.to_hex()).await.map_err(Error::internal)?;
    let name = hub.browsers.name_for(id, product.as_deref());
    let paired =
        PairedBrowser { id: id.into(), name: name.clone(), product, product_version, extension_version, key_storage };
    hub.store.save_browser(paired.clone()).await?;
    hub.browsers.put(paired);
    let row = event_row("sctl", "pairing", format!("Paired {name} under the {} policy", hub.trust.policy_of(id)));
    hub.store.record(AuditRow { browser: Some(name), ..row }).await;
    Ok(true)
}
