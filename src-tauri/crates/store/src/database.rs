//! The SQLite database: its migrations, one thread that writes, and readers that never wait for it.

use std::{path::PathBuf, sync::Arc, thread, time::Duration};

use rusqlite::{Connection, OpenFlags, Row, Transaction, TransactionBehavior, types::Type};
use sctl_api::state::AuditRow;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use tokio::sync::{mpsc, oneshot, watch};

use crate::{
    DataDir,
    audit::backlog::{Backlog, Trouble},
    private,
};

/// A released migration never changes. `user_version` counts those applied.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// Audit rows gather for this long, so that a run of calls costs one transaction.
const BATCH_TIME: Duration = Duration::from_millis(50);
const QUEUE_LENGTH: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("sctl's database failed ({0}). Check that the disk has room and that the data directory is writable")]
    Sqlite(rusqlite::Error),
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("the database was written by a newer sctl (format {0}). Upgrade sctl, or use another --data-dir")]
    Newer(usize),
    #[error("sctl.db in the data directory is damaged ({0}). Restore it from a backup, or move it away and pair again")]
    Damaged(rusqlite::Error),
    #[error("the database is closed")]
    Closed,
}

impl From<rusqlite::Error> for StoreError {
    fn from(cause: rusqlite::Error) -> Self {
        use rusqlite::{
            Error::{FromSqlConversionFailure, InvalidColumnType, Utf8Error},
            ErrorCode::{DatabaseCorrupt, NotADatabase},
        };
        let unreadable = matches!(cause, FromSqlConversionFailure(..) | InvalidColumnType(..) | Utf8Error(..));
        match unreadable || matches!(cause.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)) {
            true => Self::Damaged(cause),
            false => Self::Sqlite(cause),
        }
    }
}

impl From<StoreError> for sctl_api::Error {
    fn from(cause: StoreError) -> Self {
        Self::internal(cause)
    }
}

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone)]
pub struct Store {
    file: Arc<PathBuf>,
    jobs: mpsc::Sender<Job>,
    writer: thread::Thread,
    pub(crate) audit_changed: watch::Sender<()>,
    pub(crate) audit_trouble: Trouble,
}

enum Job {
    Audit(Box<AuditRow>),
    Run(Box<dyn FnOnce(&mut Connection) + Send>),
}

impl Store {
    pub fn open(data_dir: &DataDir) -> Result<Self> {
        let file = data_dir.database_file();
        private::create_dir(data_dir.path())?;
        // SQLite gives its side files the permissions of this one.
        private::open(&file)?;
        // `sctl run` and a standalone server open the same database, and several may start at once.
        let opening = private::open(&data_dir.path().join("database.lock"))?;
        opening.lock()?;
        let mut connection = Connection::open(&file)?;
        connection.set_transaction_behavior(TransactionBehavior::Immediate);
        migrate(&mut connection)?;
        Self::on(connection, file)
    }

    /// In memory, for a process whose state must not replace the daemon's. It has no audit log to read.
    pub fn scratch() -> Result<Self> {
        let mut connection = Connection::open_in_memory()?;
        migrate(&mut connection)?;
        Self::on(connection, PathBuf::new())
    }

    fn on(connection: Connection, file: PathBuf) -> Result<Self> {
        let (jobs, queue) = mpsc::channel(QUEUE_LENGTH);
        let audit_changed = watch::Sender::new(());
        let audit_trouble = Trouble::default();
        let backlog = Backlog::new(audit_changed.clone(), audit_trouble.clone());
        let writer = thread::Builder::new().name("store".into()).spawn(move || work(connection, queue, backlog))?;
        Ok(Self { file: Arc::new(file), jobs, writer: writer.thread().clone(), audit_changed, audit_trouble })
    }

    /// Runs in one transaction, after all that was queued before it. It is on the disk when this returns.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.on_writer(|connection| {
            connection.pragma_update(None, "synchronous", "FULL")?;
            let result = in_transaction(connection, change);
            connection.pragma_update(None, "synchronous", "NORMAL")?;
            result
        })
        .await
    }

    /// Sees all that was queued before it.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.flush().await?;
        let file = self.file.clone();
        let read = move || query(&Connection::open_with_flags(&*file, OpenFlags::SQLITE_OPEN_READ_ONLY)?);
        tokio::task::spawn_blocking(read).await.map_err(|_| StoreError::Closed)?
    }

    /// Returns once all that was queued is written.
    pub async fn flush(&self) -> Result<()> {
        self.on_writer(|_| Ok(())).await
    }

    /// Like [`Self::flush`], and moves all into the one file, which people copy as a backup.
    pub async fn settle(&self) -> Result<()> {
        self.on_writer(|db| db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")).await
    }

    /// Queues a row of the audit log. It waits only when the disk has fallen far behind.
    pub async fn record(&self, row: AuditRow) {
        if self.jobs.capacity() < QUEUE_LENGTH / 2 {
            self.writer.unpark();
        }
        let _ = self.jobs.send(Job::Audit(Box::new(row))).await;
    }

    pub(crate) async fn on_writer<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, result) = oneshot::channel();
        let job = Job::Run(Box::new(|connection| drop(done.send(job(connection)))));
        self.jobs.send(job).await.map_err(|_| StoreError::Closed)?;
        self.writer.unpark();
        Ok(result.await.map_err(|_| StoreError::Closed)??)
    }
}

fn migrate(connection: &mut Connection) -> Result<()> {
    let applied = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    let pending = MIGRATIONS.get(applied..).ok_or(StoreError::Newer(applied))?;
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
    if !pending.is_empty() {
        in_transaction(connection, |transaction| {
            pending.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
            transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)
        })?;
    }
    Ok(())
}

pub(crate) fn in_transaction<T>(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = connection.transaction()?;
    let result = change(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

fn work(mut connection: Connection, mut queue: mpsc::Receiver<Job>, mut backlog: Backlog) {
    while let Some(first) = queue.blocking_recv() {
        if matches!(first, Job::Audit(_)) && queue.is_empty() {
            thread::park_timeout(BATCH_TIME);
        }
        for job in std::iter::once(first).chain(std::iter::from_fn(|| queue.try_recv().ok()).take(QUEUE_LENGTH)) {
            match job {
                Job::Audit(row) => backlog.push(*row),
                Job::Run(run) => {
                    backlog.write(&mut connection);
                    run(&mut connection);
                }
            }
        }
        backlog.write(&mut connection);
    }
}

/// Reads a column that holds the name of an enum's variant.
pub(crate) fn variant<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let name: String = row.get(column)?;
    T::deserialize(name.into_deserializer()).map_err(|cause: value::Error| unreadable(column, cause))
}

pub(crate) fn unreadable(column: usize, cause: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(cause))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn temporary() -> (tempfile::TempDir, DataDir) {
        let folder = tempfile::tempdir().unwrap();
        let data_dir = DataDir::resolve(Some(folder.path().into())).unwrap();
        (folder, data_dir)
    }

    #[test]
    fn a_newer_or_damaged_database_is_left_alone() {
        let (_folder, data_dir) = temporary();
        let file = data_dir.database_file();
        Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
        assert!(matches!(Store::open(&data_dir), Err(StoreError::Newer(99))));

        let garbage = "not a database ".repeat(100);
        std::fs::write(&file, &garbage).unwrap();
        assert!(matches!(Store::open(&data_dir), Err(StoreError::Damaged(_))));
        assert_eq!(std::fs::read_to_string(&file).unwrap(), garbage);
    }
}
