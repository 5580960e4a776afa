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

/// Whether the person chose `verb` rather than Cancel.
pub async fn confirm(title: &'static str, message: String, verb: &'static str) -> bool {
    let buttons = rfd::MessageButtons::OkCancelCustom(verb.into(), "Cancel".into());
    let dialog = rfd::AsyncMessageDialog::new().set_level(rfd::MessageLevel::Warning).set_buttons(buttons);
    match dialog.set_title(title).set_description(message).show().await {
        rfd::MessageDialogResult::Custom(chosen) => chosen == verb,
        result => result == rfd::MessageDialogResult::Ok,
    }
}

pub async fn choose_csv_file(title: &'static str) -> Option<PathBuf> {
    Some(rfd::AsyncFileDialog::new().set_title(title).add_filter("CSV", &["csv"]).pick_file().await?.path().to_owned())
}

pub async fn choose_save_path(name: String) -> Option<PathBuf> {
    Some(rfd::AsyncFileDialog::new().set_file_name(name).save_file().await?.path().to_owned())
}
