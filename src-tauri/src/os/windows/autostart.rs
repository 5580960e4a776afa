//! A value under the user's `Run` key.

use std::io;

use windows_registry::CURRENT_USER;

const RUN: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";
const NAME: &str = "sctl";

pub fn is_enabled(command: &[String]) -> bool {
    stored().is_some_and(|line| line == command_line(command))
}

pub fn enable(command: &[String]) -> io::Result<()> {
    Ok(CURRENT_USER.create(RUN)?.set_string(NAME, command_line(command))?)
}

pub fn disable() -> io::Result<()> {
    if stored().is_some() {
        CURRENT_USER.create(RUN)?.remove_value(NAME)?;
    }
    Ok(())
}

fn stored() -> Option<String> {
    CURRENT_USER.open(RUN).and_then(|key| key.get_string(NAME)).ok()
}

/// Paths hold no quotation marks, so only backslashes before the closing one need doubling.
fn command_line(command: &[String]) -> String {
    let quote = |word: &String| format!("\"{word}{}\"", &word[word.trim_end_matches('\\').len()..]);
    command.iter().map(quote).collect::<Vec<_>>().join(" ")
}
