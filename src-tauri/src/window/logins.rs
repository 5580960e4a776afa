//! The commands of the Logins page. They are no `Action`s, which can be printed and end up in menu IDs.

use std::{collections::HashSet, path::PathBuf};

use sctl_api::{
    Result,
    state::{ImportPreview, Login, LoginDraft},
};
use tauri::State;

use crate::{app::App, os};

/// None where there is no keychain.
#[tauri::command]
pub async fn logins(app: State<'_, App>) -> Result<Option<Vec<Login>>> {
    if app.console.has_keychain().await { app.console.logins().await.map(Some) } else { Ok(None) }
}

#[tauri::command]
pub async fn login_username(app: State<'_, App>, id: String) -> Result<String> {
    app.console.login_username(&id).await
}

#[tauri::command]
pub async fn save_login(app: State<'_, App>, draft: LoginDraft) -> Result<()> {
    app.console.save_login(draft).await
}

#[tauri::command]
pub async fn remove_login(app: State<'_, App>, id: String) -> Result<()> {
    app.console.remove_login(&id).await
}

/// None if the person chose no file.
#[tauri::command]
pub async fn preview_logins(app: State<'_, App>) -> Result<Option<ImportPreview>> {
    let Some(path) = os::desktop::choose_csv_file("Import logins").await else { return Ok(None) };
    app.console.preview_logins(path).await.map(Some)
}

#[tauri::command]
pub async fn import_logins(app: State<'_, App>, path: PathBuf, digest: String, lines: HashSet<u64>) -> Result<usize> {
    app.console.import_logins(path, &digest, lines).await
}
