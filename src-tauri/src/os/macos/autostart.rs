//! A launch agent.

use std::{fs, io, path::PathBuf};

use crate::os::login_file;

const LABEL: &str = "dev.sctl.desktop";

pub fn is_enabled(command: &[String]) -> bool {
    path().and_then(fs::read_to_string).is_ok_and(|found| found == agent(command))
}

pub fn enable(command: &[String]) -> io::Result<()> {
    login_file::write(&path()?, &agent(command))
}

pub fn disable() -> io::Result<()> {
    login_file::remove(&path()?)
}

fn path() -> io::Result<PathBuf> {
    Ok(login_file::user_dirs()?.home_dir().join(format!("Library/LaunchAgents/{LABEL}.plist")))
}

fn agent(command: &[String]) -> String {
    let escape = |word: &String| word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let arguments: String = command.iter().map(|word| format!("<string>{}</string>", escape(word))).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array>{arguments}</array>
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
</dict>
</plist>
"#
    )
}
