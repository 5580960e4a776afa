//! Where Chrome, Chromium or Edge is installed.

use std::{env, path::PathBuf};

use sctl_api::Result;

use super::{setting, unavailable};

const COMMANDS: [&str; 6] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
];

pub fn program() -> Result<PathBuf> {
    if let Some(given) = setting("SCTL_CHROME") {
        let missing =
            || unavailable(format!("SCTL_CHROME is {given}, and there is no such program. Give its whole path"));
        let path = std::path::absolute(&given).ok().into_iter().chain(on_path(&given));
        return path.into_iter().find(|path| path.is_file()).ok_or_else(missing);
    }
    candidates().into_iter().find(|path| path.is_file()).ok_or_else(|| {
        unavailable("no Chrome, Chromium or Edge was found. Install one, or set SCTL_CHROME to the path of its program")
    })
}

fn candidates() -> Vec<PathBuf> {
    let folders = |names: &[&str]| names.iter().filter_map(env::var_os).map(PathBuf::from).collect::<Vec<_>>();
    if cfg!(windows) {
        let roots = folders(&["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"]);
        let programs = [
            r"Google\Chrome\Application\chrome.exe",
            r"Chromium\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
        ];
        return programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect();
    }
    if cfg!(target_os = "macos") {
        let roots = [vec![PathBuf::from("/")], folders(&["HOME"])].concat();
        let programs = ["Google Chrome", "Chromium", "Microsoft Edge"]
            .map(|app| format!("Applications/{app}.app/Contents/MacOS/{app}"));
        return programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect();
    }
    // An AI client may pass on a short PATH, or none.
    let usual = |command: &'static str| ["/usr/bin", "/snap/bin"].map(|folder| PathBuf::from(folder).join(command));
    COMMANDS.into_iter().flat_map(|command| on_path(command).into_iter().chain(usual(command))).collect()
}

fn on_path(command: &str) -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|folder| folder.join(command)).collect()
}
