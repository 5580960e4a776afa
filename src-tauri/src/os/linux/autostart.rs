//! An XDG autostart entry.

use std::{fs, io, path::PathBuf};

use crate::os::login_file;

pub fn is_enabled(command: &[String]) -> bool {
    path().and_then(fs::read_to_string).is_ok_and(|entry| starts(&entry, command))
}

pub fn enable(command: &[String]) -> io::Result<()> {
    login_file::write(&path()?, &entry(command))
}

pub fn disable() -> io::Result<()> {
    login_file::remove(&path()?)
}

fn path() -> io::Result<PathBuf> {
    Ok(login_file::user_dirs()?.config_dir().join("autostart/sctl.desktop"))
}

fn entry(command: &[String]) -> String {
    let exec = exec_line(command);
    format!("[Desktop Entry]\nType=Application\nName=sctl\nComment=Lets AI agents work in your browser\n{exec}\n")
}

/// Desktops switch an entry off by adding a key to it.
fn starts(entry: &str, command: &[String]) -> bool {
    let has = |wanted: &str| entry.lines().any(|line| line == wanted);
    has(&exec_line(command)) && !has("Hidden=true") && !has("X-GNOME-Autostart-enabled=false")
}

fn exec_line(command: &[String]) -> String {
    let words: Vec<String> = command.iter().map(|word| quote(word)).collect();
    format!("Exec={}", words.join(" "))
}

/// A reader undoes the file's escapes first and the argument's quoting second, hence the doubled backslashes.
fn quote(word: &str) -> String {
    let mut quoted = String::from('"');
    for c in word.chars() {
        match c {
            '"' | '`' | '$' => quoted.extend(['\\', '\\', c]),
            '\\' => quoted.push_str(r"\\\\"),
            '%' => quoted.push_str("%%"),
            '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use gtk::glib;

    use super::*;

    #[test]
    fn glib_reads_back_every_word() {
        let command = ["/opt/my apps/sctl-app", "it's \"$HOME\" `id` \\ 100%f\n\té"].map(String::from);
        let file = glib::KeyFile::new();
        file.load_from_data(&entry(&command), glib::KeyFileFlags::NONE).unwrap();
        let exec = file.string("Desktop Entry", "Exec").unwrap().replace("%%", "%");
        assert_eq!(glib::shell_parse_argv(exec).unwrap(), command.map(std::ffi::OsString::from));
    }

    #[test]
    fn an_entry_that_is_switched_off_or_starts_something_else_does_not_count() {
        let ours = ["/bin/sctl-app".to_owned()];
        assert!(starts(&entry(&ours), &ours));
        assert!(!starts(&(entry(&ours) + "Hidden=true\n"), &ours));
        assert!(!starts(&entry(&["/old/sctl-app".to_owned()]), &ours));
    }
}
