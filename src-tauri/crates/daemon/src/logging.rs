use std::{fs, io, sync::Mutex};

use file_rotate::{ContentLimit, FileRotate, compression::Compression, suffix::AppendCount};
use sctl_store::{DataDir, private};
use tracing::Level;
use tracing_subscriber::{Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

const MAX_FILE_BYTES: usize = 5 * 1024 * 1024;
const OLDER_FILES: usize = 2;

/// Logs to stderr and to `logs/`, or to stderr alone if that is unwritable.
pub fn init_logging(data_dir: &DataDir, level: Level) {
    // Libraries log what crosses their sockets and buses, so only sctl's own crates are heard.
    let ours = |level: Level| Targets::new().with_target("sctl", level);
    let files =
        open(data_dir, "sctl.log").and_then(|all| Ok([(all, level), (open(data_dir, "sctl.err.log")?, Level::ERROR)]));
    let trouble = files.as_ref().err().map(ToString::to_string);
    let mut layers = vec![fmt::layer().with_target(false).with_writer(io::stderr).with_filter(ours(level)).boxed()];
    for (file, level) in files.into_iter().flatten() {
        layers.push(fmt::layer().with_writer(Mutex::new(file)).with_filter(ours(level)).boxed());
    }
    let _ = tracing_subscriber::registry().with(layers).try_init();
    if let Some(cause) = trouble {
        tracing::warn!("{} is not writable ({cause}), so the log goes to stderr alone", data_dir.logs_dir().display());
    }
}

fn open(data_dir: &DataDir, name: &str) -> io::Result<FileRotate<AppendCount>> {
    let path = data_dir.logs_dir().join(name);
    private::create_dir(data_dir.path())?;
    if [&data_dir.logs_dir(), &path].into_iter().any(|path| fs::symlink_metadata(path).is_ok_and(|it| it.is_symlink()))
    {
        return Err(io::Error::other("it is a symbolic link, or holds one"));
    }
    private::create_dir(&data_dir.logs_dir())?;
    private::open(&path)?;
    let limit = ContentLimit::BytesSurpassed(MAX_FILE_BYTES);
    Ok(FileRotate::new(path, AppendCount::new(OLDER_FILES), limit, Compression::None, Some(private::options())))
}
