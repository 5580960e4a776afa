//! Windows and macOS, where a desktop and a tray are always there.

use std::path::PathBuf;

pub fn connect() -> Result<(), String> {
    Ok(())
}

pub async fn has_tray() -> bool {
    true
}

/// Blocks until the person has dismissed the message.
pub fn alert(title: &str, message: &str) {
    rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title(title).set_description(message).show();
}

pub async fn choose_save_path(name: String) -> Option<PathBuf> {
    Some(rfd::AsyncFileDialog::new().set_file_name(name).save_file().await?.path().to_owned())
}
