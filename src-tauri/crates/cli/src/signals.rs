//! Each function starts listening when it is called, not when its future is first polled. They need a runtime.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{ctrl_c, ctrl_close};

/// Ctrl-C.
pub fn interrupt() -> io::Result<impl Future<Output = Option<()>>> {
    #[cfg(unix)]
    let mut signal = signal(SignalKind::interrupt())?;
    #[cfg(windows)]
    let mut signal = ctrl_c()?;
    Ok(async move { signal.recv().await })
}

/// The system's request to stop.
pub fn terminate() -> io::Result<impl Future<Output = Option<()>>> {
    #[cfg(unix)]
    let mut signal = signal(SignalKind::terminate())?;
    #[cfg(windows)]
    let mut signal = ctrl_close()?;
    Ok(async move { signal.recv().await })
}
