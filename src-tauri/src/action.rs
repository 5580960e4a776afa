//! What the person can do, from the tray or the window. Answering a prompt is not among these: only its dialog can.

use std::path::Path;

use sctl_api::{
    Error, Result, TabId, ToolSet,
    state::{Policy, Privilege, Rule},
};
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};
use ts_rs::TS;

use crate::{
    app::App,
    lifecycle, os,
    window::{self, Page},
};

/// The setting that marks the first-start guide as seen.
pub const SETUP_DONE: &str = "setup-done";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    ShowWindow { page: Option<Page> },
    ShowPrompt,
    SetPaused { paused: bool },
    OpenPairing,
    ClosePairing,
    AcceptOffer { id: String },
    RenameBrowser { id: String, name: String },
    ForgetBrowser { id: String },
    ForgetScriptCat { name: String },
    StopTab { browser_id: String, tab_id: TabId },
    ShowTab { browser_id: String, tab_id: TabId },
    LiftTaint { browser_id: String, tab_id: TabId },
    RecoverTab { browser_id: String, tab_id: TabId },
    ReleaseTab { browser_id: String, tab_id: TabId },
    OpenEndpoint { browser_id: String },
    CloseEndpoint { browser_id: String },
    DisconnectScript { browser_id: String },
    AddClient { id: String, tools: Vec<ToolSet> },
    RemoveClient { id: String },
    SetPolicy { policy: Policy },
    AddRule { rule: Rule },
    RemoveRule { rule: Rule },
    Revoke { client: String, privilege: Privilege },
    SetRetention { days: u32 },
    ClearAudit,
    Undo { id: i64 },
    StopFlow { name: String },
    DeleteFlow { name: String },
    SetWatchMode { on: bool },
    SetStartAtLogin { enabled: bool },
    FinishSetup,
    OpenDataFolder,
    OpenExtensionFolder,
    Quit,
}

impl Action {
    pub async fn perform(self, handle: &AppHandle) -> Result<()> {
        let app = handle.state::<App>();
        let console = &app.console;
        match self {
            Self::ShowWindow { page } => window::show(handle, page),
            Self::ShowPrompt => os::dialog::raise(),
            Self::SetPaused { paused } => console.set_paused(paused).await?,
            Self::OpenPairing => app.window.open_pairing(console).await?,
            Self::ClosePairing => app.window.close_pairing(console).await?,
            Self::AcceptOffer { id } => console.accept_offer(&id).await?,
            Self::RenameBrowser { id, name } => console.rename_browser(&id, &name).await?,
            Self::ForgetBrowser { id } => console.forget_browser(&id).await?,
            Self::ForgetScriptCat { name } => console.forget_scriptcat(&name).await?,
            Self::StopTab { browser_id, tab_id } => console.stop_tab(&browser_id, tab_id).await?,
            Self::ShowTab { browser_id, tab_id } => console.show_tab(&browser_id, tab_id).await?,
            Self::LiftTaint { browser_id, tab_id } => console.lift_taint(&browser_id, tab_id).await?,
            Self::RecoverTab { browser_id, tab_id } => console.recover_tab(&browser_id, tab_id).await?,
            Self::ReleaseTab { browser_id, tab_id } => console.release_tab(&browser_id, tab_id).await?,
            Self::OpenEndpoint { browser_id } => console.open_endpoint(&browser_id).await?,
            Self::CloseEndpoint { browser_id } => console.close_endpoint(&browser_id).await?,
            Self::DisconnectScript { browser_id } => console.disconnect_script(&browser_id).await?,
            Self::AddClient { id, tools } => _ = app.with_clients(|clients| clients.add(&id, &tools))?,
            Self::RemoveClient { id } => _ = app.with_clients(|clients| clients.remove(&id))?,
            Self::SetPolicy { policy } => console.set_policy(policy).await?,
            Self::AddRule { rule } => console.add_rule(rule).await?,
            Self::RemoveRule { rule } => console.remove_rule(rule).await?,
            Self::Revoke { client, privilege } => console.revoke(&client, privilege).await?,
            Self::SetRetention { days } => console.set_retention(days).await?,
            Self::ClearAudit => console.clear_audit().await?,
            Self::Undo { id } => console.undo(id).await?,
            Self::StopFlow { name } => console.stop_flow(&name).await?,
            Self::DeleteFlow { name } => console.delete_flow(&name).await?,
            Self::SetWatchMode { on } => console.set_watch_mode(on).await?,
            Self::SetStartAtLogin { enabled } => app.set_start_at_login(enabled)?,
            Self::FinishSetup => console.set_setting(SETUP_DONE, "yes").await?,
            Self::OpenDataFolder => open_folder(app.data_dir.path())?,
            Self::OpenExtensionFolder => open_folder(&app.data_dir.extension_dir())?,
            Self::Quit => lifecycle::quit(handle).await,
        }
        Ok(())
    }
}

fn open_folder(folder: &Path) -> Result<()> {
    open::that_detached(folder)
        .map_err(|cause| Error::internal(format!("No file manager could open {} ({cause}).", folder.display())))
}
