//! The extension, embedded in the program and unpacked into the data directory.

use std::{fs, io, path::PathBuf, sync::LazyLock};

use sctl_store::{DataDir, private};
use sctl_wire::{ListenAddress, PairingCode};
use serde::Serialize;
use serde_json::{Value, json};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension.rs"));
const SETTINGS_FILE: &str = "sctl-bundle.json";
const PAIRING_FILE: &str = "pairing.json";

/// Of the embedded extension's code. A running copy reports its own.
pub static DIGEST: LazyLock<String> = LazyLock::new(|| {
    let (_, settings) = FILES.iter().find(|(name, _)| *name == SETTINGS_FILE).expect("the build writes the file");
    let settings: Value = serde_json::from_slice(settings).expect("the build writes JSON");
    settings["digest"].as_str().expect("the build writes a digest").to_owned()
});

#[derive(Debug, Serialize)]
pub struct Installed {
    pub dir: PathBuf,
    pub version: &'static str,
    pub changed: bool,
}

/// Whether the folder holds this program's extension, set up for this address.
pub fn is_current(data_dir: &DataDir, address: &ListenAddress) -> bool {
    let dir = data_dir.extension_dir();
    files(address).all(|(name, content)| fs::read(dir.join(name)).is_ok_and(|found| found == content))
}

/// Swaps the whole folder, so that a browser never loads half of each version. Its path, and so the extension's ID
/// and its pairing, stay the same.
pub fn install(data_dir: &DataDir, address: &ListenAddress) -> io::Result<Installed> {
    let dir = data_dir.extension_dir();
    let changed = !is_current(data_dir, address);
    if changed {
        private::create_dir(data_dir.path())?;
        let staging = tempfile::Builder::new().prefix(".extension").tempdir_in(data_dir.path())?;
        let (new, old) = (staging.path().join("new"), staging.path().join("old"));
        private::create_dir(&new)?;
        for (name, content) in files(address) {
            let file = new.join(name);
            private::create_dir(file.parent().unwrap_or(&new))?;
            private::write(&file, &content)?;
        }
        if dir.exists() {
            fs::rename(&dir, &old)?;
            // There is one only while a pairing window is open.
            let _ = fs::rename(old.join(PAIRING_FILE), new.join(PAIRING_FILE));
        }
        fs::rename(&new, &dir)?;
    }
    Ok(Installed { dir, version: sctl_api::VERSION, changed })
}

/// Puts the code where only an extension loaded from the folder can read it.
pub fn offer_code(data_dir: &DataDir, code: &PairingCode) -> io::Result<()> {
    let content = json!({"code": code.reveal()}).to_string();
    private::write(&data_dir.extension_dir().join(PAIRING_FILE), content.as_bytes())
}

/// A code that stays behind is void, so this does not fail.
pub fn withdraw_code(data_dir: &DataDir) {
    let _ = fs::remove_file(data_dir.extension_dir().join(PAIRING_FILE));
}

fn files(address: &ListenAddress) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let settings = json!({"digest": *DIGEST, "address": address.local().to_string()}).to_string();
    let code = FILES.iter().filter(|(name, _)| *name != SETTINGS_FILE).map(|(name, content)| (*name, content.to_vec()));
    code.chain([(SETTINGS_FILE, settings.into_bytes())])
}
