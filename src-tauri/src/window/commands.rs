//! All that the window's script can call. `ui/src/backend.ts` is the other half.

use sctl_api::{
    Millis, Result, ToolSet,
    ops::endpoint::EndpointUrls,
    state::{AuditFacets, AuditQuery, AuditRow, ExportFormat},
};
use sctl_clients::{Check, ClientStatus};
use tauri::{
    AppHandle, State,
    ipc::{Channel, Invoke},
};

use super::{Page, flows, session::Update};
use crate::{
    action::{Action, SETUP_DONE},
    app::App,
    os,
};

pub fn handler() -> impl Fn(Invoke) -> bool {
    tauri::generate_handler![
        subscribe,
        perform,
        audit,
        audit_facets,
        audit_chart,
        export_audit,
        flows::flows,
        flows::recent_steps,
        flows::save_flow,
        flows::run_flow,
        flows::export_flow,
        clients,
        configuration,
        endpoint_urls,
        super::logins::logins,
        super::logins::login_username,
        super::logins::save_login,
        super::logins::remove_login,
        super::logins::preview_logins,
        super::logins::import_logins,
        doctor
    ]
}

#[tauri::command]
async fn subscribe(app: State<'_, App>, updates: Channel<Update>) -> Result<()> {
    let guided = app.console.setting(SETUP_DONE).await?.is_some();
    app.window.feed(&app, updates, if guided { Page::Activity } else { Page::Setup });
    Ok(())
}

#[tauri::command]
async fn perform(handle: AppHandle, action: Action) -> Result<()> {
    action.perform(&handle).await
}

#[tauri::command]
async fn audit(app: State<'_, App>, query: AuditQuery) -> Result<Vec<AuditRow>> {
    app.console.audit(query).await
}

#[tauri::command]
async fn audit_facets(app: State<'_, App>) -> Result<AuditFacets> {
    app.console.audit_facets().await
}

#[tauri::command]
async fn audit_chart(app: State<'_, App>, from: Millis, step: Millis, buckets: u32) -> Result<Vec<u32>> {
    app.console.audit_chart(from, step, buckets).await
}

/// The number of rows written, or none if the person chose no file.
#[tauri::command]
async fn export_audit(app: State<'_, App>, query: AuditQuery, format: ExportFormat) -> Result<Option<u64>> {
    let name = match format {
        ExportFormat::Jsonl => "sctl-activity.jsonl",
        ExportFormat::Csv => "sctl-activity.csv",
    };
    let Some(path) = os::desktop::choose_save_path(name.into()).await else { return Ok(None) };
    app.console.export_audit(query, format, path).await.map(Some)
}

#[tauri::command]
async fn clients(app: State<'_, App>) -> Result<Vec<ClientStatus>> {
    app.with_clients(|clients| Ok(clients.list()))
}

#[tauri::command]
async fn configuration(app: State<'_, App>, tools: Vec<ToolSet>) -> Result<String> {
    app.with_clients(|clients| Ok(clients.configuration(&tools)))
}

#[tauri::command]
async fn endpoint_urls(app: State<'_, App>, browser_id: String) -> Result<EndpointUrls> {
    app.console.endpoint_urls(&browser_id).await
}

#[tauri::command]
async fn doctor(app: State<'_, App>) -> Result<Vec<Check>> {
    Ok(sctl_clients::doctor(&app.data_dir, &app.address).await)
}
