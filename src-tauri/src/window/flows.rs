//! What the Flows page can call.

use std::collections::BTreeMap;

use sctl_api::{
    Result,
    ops::flow::{FlowsSave, RecentStep, SavedFlow},
};
use tauri::State;

use crate::{app::App, os};

#[tauri::command]
pub async fn flows(app: State<'_, App>) -> Result<Vec<SavedFlow>> {
    app.console.flows().await
}

#[tauri::command]
pub async fn recent_steps(app: State<'_, App>) -> Result<Vec<RecentStep>> {
    app.console.recent_steps().await
}

#[tauri::command]
pub async fn save_flow(app: State<'_, App>, flow: FlowsSave) -> Result<SavedFlow> {
    app.console.save_flow(flow).await
}

#[tauri::command]
pub async fn run_flow(app: State<'_, App>, name: &str, browser: &str, vars: BTreeMap<String, String>) -> Result<bool> {
    app.console.run_flow(name, browser, vars).await
}

/// Tells whether the person chose a file.
#[tauri::command]
pub async fn export_flow(app: State<'_, App>, name: &str) -> Result<bool> {
    let Some(path) = os::desktop::choose_save_path(format!("{name}.json")).await else { return Ok(false) };
    app.console.export_flow(name, &path).await.map(|()| true)
}
