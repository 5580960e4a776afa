use std::{
    env,
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use crate::private;

/// Where sctl keeps everything. The daemon and its clients must agree on it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// The flag, else `SCTL_DATA_DIR`, else the platform's default. It creates nothing.
    pub fn resolve(flag: Option<PathBuf>) -> io::Result<Self> {
        let given = flag.or_else(|| env::var_os("SCTL_DATA_DIR").filter(|path| !path.is_empty()).map(PathBuf::from));
        let missing = || io::Error::other("there is no home directory; name a data directory with --data-dir");
        std::path::absolute(given.or_else(default_path).ok_or_else(missing)?).map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn is_default(&self) -> bool {
        default_path().is_some_and(|path| path == self.0)
    }

    pub fn token_file(&self) -> PathBuf {
        self.0.join("control.token")
    }

    pub fn extension_dir(&self) -> PathBuf {
        self.0.join("browser-extension")
    }

    pub fn logs_dir(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub(crate) fn database_file(&self) -> PathBuf {
        self.0.join("sctl.db")
    }

    pub(crate) fn keys_dir(&self) -> PathBuf {
        self.0.join("keys")
    }

    /// Claims the directory for one daemon, until the file is dropped or the process ends. `None` if another has it.
    pub fn lock(&self) -> io::Result<Option<File>> {
        private::create_dir(&self.0)?;
        let file = private::open(&self.0.join("daemon.lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    }
}

/// On Linux it does not follow `XDG_CONFIG_HOME`, which AI clients do not pass on to the servers that they start.
fn default_path() -> Option<PathBuf> {
    let dirs = directories::BaseDirs::new()?;
    let base = match cfg!(any(windows, target_os = "macos")) {
        true => dirs.data_local_dir().to_owned(),
        false => dirs.home_dir().join(".config"),
    };
    Some(base.join("sctl"))
}
