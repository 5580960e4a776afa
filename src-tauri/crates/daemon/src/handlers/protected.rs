//! What `sctl vault` sends.

use sctl_api::{
    Result,
    ops::vault::{Receipt, Status, VaultEntry, VaultFill, VaultRecover},
};

use super::{Handler, Job, Run, handler};
use crate::vault;

pub fn handlers() -> Vec<Handler> {
    vec![handler::<VaultFill>(), handler::<VaultEntry>(), handler::<VaultRecover>()]
}

impl Run for VaultFill {
    async fn run(&self, job: &Job<'_>) -> Result<Receipt> {
        Ok(noted(job, vault::fill(job, self).await?))
    }
}

impl Run for VaultEntry {
    async fn run(&self, job: &Job<'_>) -> Result<Receipt> {
        Ok(noted(job, vault::enter(job, self).await?))
    }
}

impl Run for VaultRecover {
    async fn run(&self, job: &Job<'_>) -> Result<Receipt> {
        Ok(noted(job, vault::recover(&job.gate.hub, &job.owner.id, self).await))
    }
}

/// A receipt is no error, but the audit log must not show a failed one as a success.
fn noted(job: &Job<'_>, receipt: Receipt) -> Receipt {
    if let Some(reason) = receipt.code.filter(|_| receipt.status != Status::Completed) {
        job.record.note(|row| row.outcome = reason.to_string().to_uppercase());
    }
    receipt
}
