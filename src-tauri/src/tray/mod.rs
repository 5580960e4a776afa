//! Keeps the system's tray icon and menu in step with the daemon.

mod menu;

use std::panic::{self, AssertUnwindSafe};

use tauri::{
    AppHandle, Manager, Wry,
    image::Image,
    menu::{CheckMenuItem, Menu, MenuEvent, MenuItem, PredefinedMenuItem},
    tray::{TrayIcon, TrayIconBuilder},
};

use self::menu::Item;
use crate::{action::Action, app::App, os, status::Status};

pub fn start(handle: &AppHandle) -> Result<(), Box<dyn std::error::Error>> {
    let app = handle.state::<App>();
    let mut status = Status::of(&app.console.overview());
    // Linux shows no icon that starts without a menu.
    let builder = TrayIconBuilder::with_id("sctl").icon(icon(status)?).tooltip(status.description());
    let builder = builder.menu(&Menu::new(handle)?).on_menu_event(on_choice);
    let tray = panic::catch_unwind(AssertUnwindSafe(|| builder.build(handle)))
        .map_err(|_| "the library libayatana-appindicator3 is not installed")??;

    let mut states = app.subscribe();
    tauri::async_runtime::spawn(async move {
        let mut items = Vec::new();
        while let Some(state) = states.next().await {
            let (new_status, new_items) = (state.status, menu::items(&state));
            let drawn = tokio::task::block_in_place(|| {
                redraw(&tray, (new_status != status).then_some(new_status), (new_items != items).then_some(&new_items))
            });
            match drawn {
                Ok(()) => (status, items) = (new_status, new_items),
                Err(cause) => tracing::warn!("the tray could not be redrawn: {cause}"),
            }
        }
    });
    Ok(())
}

/// Blocks until the main thread has done it.
fn redraw(tray: &TrayIcon, status: Option<Status>, items: Option<&[Item]>) -> tauri::Result<()> {
    if let Some(items) = items {
        tray.set_menu(Some(native_menu(tray.app_handle(), items)?))?;
    }
    if let Some(status) = status {
        tray.set_icon(Some(icon(status)?))?;
        tray.set_tooltip(Some(status.description()))?;
    }
    Ok(())
}

fn icon(status: Status) -> tauri::Result<Image<'static>> {
    Image::from_bytes(match status {
        Status::Idle => include_bytes!("../../../icons/tray/idle.png"),
        Status::Working => include_bytes!("../../../icons/tray/working.png"),
        Status::Waiting => include_bytes!("../../../icons/tray/waiting.png"),
        Status::Paused => include_bytes!("../../../icons/tray/paused.png"),
        Status::NoBrowser => include_bytes!("../../../icons/tray/no-browser.png"),
    })
}

/// An item's ID is its action, so a click on a menu that has just been replaced still does what it said.
fn native_menu(handle: &AppHandle, items: &[Item]) -> tauri::Result<Menu<Wry>> {
    const NO_SHORTCUT: Option<&str> = None;
    // A lone ampersand would mark an access key.
    let literal = |label: &str| label.replace('&', "&&");
    let id = serde_json::to_string::<Action>;
    let menu = Menu::new(handle)?;
    for item in items {
        match item {
            Item::Heading(label) => menu.append(&MenuItem::new(handle, literal(label), false, NO_SHORTCUT)?),
            Item::Command(label, action) => {
                menu.append(&MenuItem::with_id(handle, id(action)?, literal(label), true, NO_SHORTCUT)?)
            }
            Item::Tick { label, ticked, action } => {
                menu.append(&CheckMenuItem::with_id(handle, id(action)?, literal(label), true, *ticked, NO_SHORTCUT)?)
            }
            Item::Separator => menu.append(&PredefinedMenuItem::separator(handle)?),
        }?;
    }
    Ok(menu)
}

fn on_choice(handle: &AppHandle, event: MenuEvent) {
    let Ok(action) = serde_json::from_str::<Action>(event.id().as_ref()) else { return };
    let handle = handle.clone();
    tauri::async_runtime::spawn(async move {
        if let Err(cause) = action.perform(&handle).await {
            let _ = handle.run_on_main_thread(move || os::desktop::alert("That did not work", &cause.message));
        }
    });
}
