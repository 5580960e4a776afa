//! The file whose presence starts a program at login, on Linux and macOS.

use std::{fs, io, path::Path};

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}

pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        done => done,
    }
}

pub fn user_dirs() -> io::Result<directories::BaseDirs> {
    directories::BaseDirs::new().ok_or_else(|| io::Error::other("this user has no home directory"))
}
