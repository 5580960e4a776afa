//! Chrome's command line and preferences, for a browser that starts fast and shows no bubbles of its own.

use std::{ffi::OsString, fs, io, path::Path};

use serde_json::json;

use super::{setting, window};

const ALWAYS: [&str; 19] = [
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // A container's /dev/shm is too small for Chrome.
    "--disable-dev-shm-usage",
    // Nothing in this profile is worth a question from the keychain.
    "--password-store=basic",
    "--use-mock-keychain",
    // A prerendered page takes over as another target, which would be another tab. The address bar's popups are web
    // pages, which Chrome would load ahead of ours.
    "--disable-features=Prerender2,Translate,MediaRouter,OptimizationHints,PasswordLeakDetection,WebUIOmniboxPopup,\
     WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI",
];

pub fn arguments(profile: &Path, headed: bool) -> Vec<OsString> {
    let mut folder = OsString::from("--user-data-dir=");
    folder.push(profile);
    let mut switches: Vec<String> = ALWAYS.map(Into::into).into();
    if !headed {
        switches.extend(["--headless", "--mute-audio"].map(Into::into));
    }
    // Chrome does not start as root with its sandbox.
    if is_root(profile) {
        switches.push("--no-sandbox".into());
    }
    switches.extend(window::switches(headed));
    switches.extend(split(&setting("SCTL_CHROME_ARGS").unwrap_or_default()));
    [folder].into_iter().chain(switches.into_iter().map(Into::into)).chain(["about:blank".into()]).collect()
}

pub fn write_preferences(profile: &Path) -> io::Result<()> {
    let preferences = json!({
        "credentials_enable_service": false,
        "profile": {"password_manager_enabled": false, "password_manager_leak_detection": false, "default_content_setting_values": {"automatic_downloads": 1}},
        "autofill": {"profile_enabled": false, "credit_card_enabled": false},
        "download": {"default_directory": profile.join("Downloads").to_string_lossy(), "prompt_for_download": false},
        "translate": {"enabled": false},
    });
    fs::create_dir(profile.join("Default"))?;
    fs::write(profile.join("Default/Preferences"), preferences.to_string())
}

/// Each switch begins with `--`, so a value may hold spaces without quotes.
fn split(switches: &str) -> Vec<String> {
    let switches = format!(" {switches}").replace(['\n', '\t'], " ");
    switches
        .split(" --")
        .map(str::trim)
        .filter(|switch| !switch.is_empty())
        .map(|switch| format!("--{switch}"))
        .collect()
}

#[cfg(unix)]
fn is_root(own_folder: &Path) -> bool {
    fs::metadata(own_folder).is_ok_and(|folder| std::os::unix::fs::MetadataExt::uid(&folder) == 0)
}

#[cfg(not(unix))]
fn is_root(_own_folder: &Path) -> bool {
    false
}
