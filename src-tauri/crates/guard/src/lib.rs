//! Policy and the approval queue, as state machines that are handed the time. No I/O.

mod approvals;
mod claims;
mod leases;
mod ledger;
mod place;
mod policy;
mod question;
mod raw_cdp;
mod redact;
pub mod taint;

pub use approvals::{Approvals, Waiting};
pub use claims::{Claims, LIFETIME as CLAIM_LIFETIME, Moment, Tenure};
pub use leases::{Leases, LoginUse};
pub use ledger::{FilledField, Ledger, Mark, TabKey, Values};
pub use place::{Place, rule_pattern, url_to_open};
pub use policy::{Asker, Basis, ClosingTab, Guard, Level, Permit, Preview, Verdict, Want, paused};
pub use question::{Question, Topic};
pub use raw_cdp::RawCdp;
pub use redact::Redactor;
