//! What may stand in the way of an endpoint.

use sctl_api::Result;
use sctl_guard::{Asker, Verdict, Want};

use crate::{hub::Hub, online::Online};

/// Both creating an endpoint and connecting to one pass here. A connecting client already counts as connected.
pub fn admit(hub: &Hub, browser: &Online) -> Result<()> {
    if browser.managed.is_some() {
        return Err(sctl_api::Code::Unsupported
            .error("an endpoint is for a paired browser; a CDP client can launch a blank one itself"));
    }
    if hub.trust.is_paused() {
        return Err(sctl_guard::paused());
    }
    hub.lifecycle.admit()?;
    hub.handoffs.check_browser(&browser.id)?;
    hub.vault.check_cdp(&browser.id)
}

/// Whether `cdp_endpoint` would run for this client without a question.
pub fn is_granted(hub: &Hub, browser: &str, client: &str) -> bool {
    let asker = Asker { client: client.into(), browser: browser.into(), ..Asker::default() };
    matches!(hub.trust.judge(&asker, &[Want::Credentials(None)], &[]), Verdict::Run(_))
}
