//! The rows that wait for the disk. They outlast a disk that is full for a while.

use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;
use sctl_api::{Error, state::AuditRow};
use tokio::sync::watch;

use crate::{Store, StoreError, database::in_transaction};

/// Nothing runs while rows cannot be written, so those beyond this are of refused calls.
const MOST_ROWS: usize = 10_000;

/// Why the last write failed.
pub type Trouble = Arc<Mutex<Option<String>>>;

pub struct Backlog {
    rows: Vec<AuditRow>,
    changed: watch::Sender<()>,
    trouble: Trouble,
}

impl Backlog {
    pub fn new(changed: watch::Sender<()>, trouble: Trouble) -> Self {
        Self { rows: Vec::new(), changed, trouble }
    }

    pub fn push(&mut self, row: AuditRow) {
        if self.rows.len() < MOST_ROWS {
            self.rows.push(row);
        }
    }

    pub fn write(&mut self, connection: &mut Connection) {
        if self.rows.is_empty() {
            return;
        }
        match in_transaction(connection, |transaction| super::append(transaction, &self.rows)) {
            Ok(_) => {
                self.rows.clear();
                *self.trouble.lock() = None;
                self.changed.send_replace(());
            }
            Err(cause) => {
                let cause = StoreError::from(cause).to_string();
                if self.trouble.lock().replace(cause.clone()).is_none() {
                    tracing::error!("the audit log cannot be written: {cause}");
                }
            }
        }
    }
}

impl Store {
    /// Fails while rows cannot be written, after trying once more.
    pub async fn check_audit(&self) -> Result<(), Error> {
        if self.audit_trouble.lock().is_some() {
            self.flush().await?;
        }
        self.audit_trouble.lock().as_ref().map_or(Ok(()), |cause| {
            Err(Error::internal(format!("nothing runs while the audit log cannot be written: {cause}")))
        })
    }
}
