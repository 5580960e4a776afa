//! Files and directories that only their owner can read.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

/// Creates a directory if need be, and closes it to other users.
pub fn create_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    restrict(path)
}

/// Replaces a file in one step, through a temporary file that is never readable by others.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Opens a file for appending, and creates it if need be.
pub fn open(path: &Path) -> io::Result<File> {
    options().open(path)
}

/// The options of [`open`].
pub fn options() -> fs::OpenOptions {
    let mut options = File::options();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

#[cfg(unix)]
fn restrict(directory: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    const STICKY: u32 = 0o1000;
    if fs::metadata(directory)?.permissions().mode() & STICKY != 0 {
        return Err(io::Error::other("it is a directory that users share; choose one of sctl's own"));
    }
    fs::set_permissions(directory, fs::Permissions::from_mode(0o700))
}

#[cfg(windows)]
fn restrict(directory: &Path) -> io::Result<()> {
    use std::{os::windows::process::CommandExt, process::Command};

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    // S-1-3-4 is "Owner Rights", and (OI)(CI) hands the entry down to files and directories.
    let output = Command::new("icacls")
        .arg(directory)
        .args(["/inheritance:r", "/grant:r", "*S-1-3-4:(OI)(CI)F"])
        .creation_flags(CREATE_NO_WINDOW)
        .output()?;
    match output.status.success() {
        true => Ok(()),
        false => Err(io::Error::other(format!("icacls failed: {}", String::from_utf8_lossy(&output.stderr)))),
    }
}
