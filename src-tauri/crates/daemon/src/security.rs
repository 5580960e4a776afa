//! The latest security events, for `sctl status`.

use std::collections::VecDeque;

use parking_lot::Mutex;
use sctl_api::{Millis, ops::lifecycle::SecurityEvent, state::AuditRow};

use crate::{clock, hub::Hub};

const KEPT: usize = 100;
/// Any web page can knock as often as it likes, so only so many failures a minute reach the disk.
const FAILURES_WRITTEN_A_MINUTE: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Incident {
    HandshakeOk,
    HandshakeFailed,
    OriginRejected,
    PairingFailed,
    PairingRateLimited,
}

#[derive(Default)]
pub struct SecurityLog {
    events: Mutex<VecDeque<SecurityEvent>>,
    /// The minute, and the failures seen in it.
    failures: Mutex<(Millis, u32)>,
}

impl SecurityLog {
    pub fn events(&self) -> Vec<SecurityEvent> {
        self.events.lock().iter().cloned().collect()
    }

    fn may_write_failure(&self, now: Millis) -> bool {
        let (minute, count) = &mut *self.failures.lock();
        if *minute != now / 60_000 {
            (*minute, *count) = (now / 60_000, 0);
        }
        *count = count.saturating_add(1);
        *count <= FAILURES_WRITTEN_A_MINUTE
    }
}

impl Hub {
    /// `client` is a browser's name, if it is known.
    pub async fn report(&self, incident: Incident, client: Option<&str>, reason: &str) {
        let kind = match incident {
            Incident::HandshakeOk => "handshake.ok",
            Incident::HandshakeFailed => "handshake.failed",
            Incident::OriginRejected => "origin.rejected",
            Incident::PairingFailed => "pairing.failed",
            Incident::PairingRateLimited => "pairing.rate_limited",
        };
        let failed = incident != Incident::HandshakeOk;
        let client = client.map(str::to_owned);
        {
            let mut events = self.security.events.lock();
            if events.len() == KEPT {
                events.pop_front();
            }
            let (at, reason) = (clock::now_rfc3339(), failed.then(|| reason.into()));
            events.push_back(SecurityEvent { at, kind: kind.into(), client: client.clone(), reason });
        }
        if !failed {
            tracing::info!("{kind}: {reason}");
        } else if self.security.may_write_failure(clock::now()) {
            // That reason names a site, which belongs in the audit log alone.
            let logged = if incident == Incident::OriginRejected { "a web page or a wrong host name" } else { reason };
            tracing::warn!("{kind}: {logged}");
            let row = crate::hub::event_row("sctl", kind, format!("Refused a connection: {reason}"));
            self.store.record(AuditRow { browser: client, outcome: "refused".into(), ..row }).await;
        }
    }
}
