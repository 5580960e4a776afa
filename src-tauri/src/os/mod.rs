//! All that differs between systems. Each has three modules with the same functions:
//!
//! - `dialog`: `open(prompt, reply)` shows a question without blocking, and closes it once nobody holds the other end
//!   of `reply`; `raise()` brings it to the front.
//! - `autostart`: `is_enabled`, `enable` and `disable` a command at login.
//! - `desktop`: `connect`, `has_tray`, `alert` and `choose_save_path`.

#[cfg(target_os = "linux")]
mod linux {
    pub mod autostart;
    pub mod desktop;
    pub mod dialog;
}
#[cfg(target_os = "linux")]
pub use linux::{autostart, desktop, dialog};

#[cfg(target_os = "macos")]
mod macos {
    pub mod autostart;
    pub mod dialog;
}
#[cfg(target_os = "macos")]
pub use macos::{autostart, dialog};

#[cfg(windows)]
mod windows {
    pub mod autostart;
    pub mod dialog;
}
#[cfg(windows)]
pub use windows::{autostart, dialog};

#[cfg(not(target_os = "linux"))]
pub mod desktop;
#[cfg(unix)]
mod login_file;
