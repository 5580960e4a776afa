//! What `sctl vault` sends.

use sctl_api::{
    Result,
    ops::vault::{Receipt, VaultEntry, VaultFill, VaultRecover},
};

use super::{Handler, Job, Run, handler};
use crate::vault;

pub fn handlers() -> Vec<Handler> {
    vec![handler::<VaultFill>(), handler::<VaultEntry>(), handler::<VaultRecover>()]
}

impl Run for VaultFill {
    async fn run(&self, job: &Job<'_>) -> Result<Receipt> {
        vault::fill(job, self).await
    }
}

impl Run for VaultEntry {
    async fn run(&self, job: &Job<'_>) -> Result<Receipt> {
        vault::enter(job, self).await
    }
}

impl Run for VaultRecover {
    async fn run(&self, job: &Job<'_>) -> Result<Receipt> {
        Ok(vault::recover(&job.gate.hub, &job.owner.id, self).await)
    }
}
