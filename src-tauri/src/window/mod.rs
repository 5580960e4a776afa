//! The one window. It exists only while it is open, because a webview costs more memory than all the rest.

mod assets;
#[cfg(test)]
mod bindings;
pub mod commands;
mod flows;
mod logins;
mod session;

use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder, WindowEvent, webview::NewWindowResponse};
use ts_rs::TS;

pub use self::{assets::Assets, session::Session};
use crate::app::App;

const LABEL: &str = "main";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Page {
    Setup,
    Activity,
    Browsers,
    Pair,
    Clients,
    Endpoints,
    Flows,
    Permissions,
    Logins,
    Settings,
}

/// Opens the window or brings it to the front, at `page` if there is one.
pub fn show(handle: &AppHandle, page: Option<Page>) {
    handle.state::<App>().window.go_to(page);
    let handle = handle.clone();
    // Making a window inside an event handler deadlocks on Windows.
    tauri::async_runtime::spawn_blocking(move || {
        if let Err(cause) = open(&handle) {
            tracing::error!("the window could not be shown: {cause}");
        }
    });
}

fn open(handle: &AppHandle) -> tauri::Result<()> {
    let app = handle.state::<App>();
    let _one_at_a_time = app.window.opening.lock();
    app.check_start_at_login();
    if let Some(window) = handle.get_webview_window(LABEL) {
        window.unminimize()?;
        return window.set_focus();
    }
    #[cfg(target_os = "macos")]
    handle.set_dock_visibility(true)?;
    let window = WebviewWindowBuilder::new(handle, LABEL, WebviewUrl::default())
        .title("sctl")
        .inner_size(1000.0, 680.0)
        .min_inner_size(820.0, 520.0)
        .center()
        .disable_drag_drop_handler()
        .on_navigation(is_ours)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    let handle = handle.clone();
    window.on_window_event(move |event| {
        if matches!(event, WindowEvent::Destroyed) {
            #[cfg(target_os = "macos")]
            let _ = handle.set_dock_visibility(false);
            let handle = handle.clone();
            tauri::async_runtime::spawn(async move {
                let app = handle.state::<App>();
                app.window.end(&app.console).await;
            });
        }
    });
    Ok(())
}

fn is_ours(url: &Url) -> bool {
    let ours = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == ours && url.port().is_none()
}
