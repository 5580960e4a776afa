//! From the first start to a clean stop.

use std::{
    error::Error,
    ffi::OsString,
    sync::{Arc, OnceLock},
    time::Duration,
};

use sctl_api::Interface;
use sctl_daemon::{Config, Daemon, StartError, Successor};
use sctl_store::DataDir;
use sctl_wire::control::Client;
use tauri::{AppHandle, Manager, RunEvent};

use crate::{app::App, approval::Desk, options::Options, os, tray, window};

/// At login the panel may start after sctl.
const TRAY_GRACE: Duration = Duration::from_secs(5);

const SERVE_IS_RUNNING: &str = "`sctl serve` is already running with this data directory (or the app is, on another \
    address). The app has the same daemon built in, so stop `sctl serve` and start the app again.";

/// Returns once the app has stopped, or at once if it is already running.
pub fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let runtime = tokio::runtime::Runtime::new()?;
    tauri::async_runtime::set(runtime.handle().clone());
    let data_dir = DataDir::resolve(options.data_dir.clone())?;
    sctl_daemon::init_logging(&data_dir, options.log_level);

    let desk = Arc::new(Desk::default());
    let started = runtime.block_on(Daemon::start(Config {
        data_dir: data_dir.clone(),
        address: options.listen_address.clone(),
        allow_remote: options.allow_remote,
        policy: None,
        person: Some(desk.clone()),
    }));
    let daemon = match started {
        Ok(daemon) => daemon,
        Err(StartError::AlreadyRunning { app: true }) if options.background => return Ok(()),
        Err(StartError::AlreadyRunning { app: true }) => {
            let client = Client::new(options.listen_address.clone(), data_dir.token_file(), Interface::Cli);
            return Ok(runtime.block_on(client.show_app())?);
        }
        Err(StartError::AlreadyRunning { app: false }) => return Err(SERVE_IS_RUNNING.into()),
        Err(cause) => return Err(cause.into()),
    };

    let shown = App::new(daemon.console(), options, data_dir)
        .map_err(Into::into)
        .and_then(|app| show_until_quit(app, desk, options.background));
    runtime.block_on(daemon.stop());
    // A keychain that waits to be unlocked must not hold up the exit.
    runtime.shutdown_background();
    if let Some(successor) = shown? {
        let background = (!options.background).then(|| OsString::from("--background"));
        successor.start(std::env::args_os().skip(1).chain(background))?;
    }
    Ok(())
}

/// The person's Quit, which nothing refuses once they know what it cuts off.
pub async fn quit(handle: &AppHandle) {
    let reasons = handle.state::<App>().console.busy_with();
    let message = format!("Quitting cuts this off, although tabs stay open:\n\n• {}", reasons.join("\n• "));
    if reasons.is_empty() || os::desktop::confirm("sctl is busy", message, "Quit anyway").await {
        handle.exit(0);
    }
}

/// Gives the build that is to take over, if the app ended for an upgrade.
fn show_until_quit(app: App, desk: Arc<Desk>, background: bool) -> Result<Option<Successor>, Box<dyn Error>> {
    let (console, successor) = (app.console.clone(), Arc::new(OnceLock::new()));
    let context = tauri::generate_context!(assets = window::Assets);
    let tauri = tauri::Builder::default().manage(app).invoke_handler(window::commands::handler()).build(context)?;
    #[cfg(target_os = "macos")]
    tauri.handle().set_dock_visibility(false)?;

    let handle = tauri.handle().clone();
    let signalled = tauri::async_runtime::block_on(async { stop_signal() })?;
    let chosen = successor.clone();
    tauri::async_runtime::spawn(async move {
        tokio::select! {
            retired = console.retired() => {
                chosen.get_or_init(|| retired);
                handle.exit(0);
            }
            () = signalled => handle.exit(0),
            () = async { loop {
                desk.window_wanted.notified().await;
                window::show(&handle, None);
            } } => {}
        }
    });

    tauri.run_return(move |handle, event| match event {
        RunEvent::Ready => on_ready(handle, background),
        // Closing the window leaves the tray.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(handle, None),
        _ => {}
    });
    Ok(successor.get().cloned().flatten())
}

fn on_ready(handle: &AppHandle, background: bool) {
    let has_icon = tray::start(handle).inspect_err(|cause| tracing::warn!("no tray icon: {cause}")).is_ok();
    if !background || !has_icon {
        return window::show(handle, None);
    }
    let handle = handle.clone();
    tauri::async_runtime::spawn(async move {
        if !os::desktop::has_tray().await {
            tokio::time::sleep(TRAY_GRACE).await;
            if !os::desktop::has_tray().await {
                window::show(&handle, None);
            }
        }
    });
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
