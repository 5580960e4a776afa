//! Reads and replaces a file that belongs to another program.

use std::{
    fs::{self, Metadata},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use crate::{Change, error::Trouble};

/// Claude Code keeps project histories in the same file, which then runs to tens of megabytes.
const MAX_MIB: u64 = 64;
const ATTEMPTS: usize = 3;

/// None if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, Trouble> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return if path.is_symlink() { Err(Trouble::BrokenLink) } else { Ok(None) };
        }
        found => found?,
    };
    if !metadata.is_file() {
        Err(Trouble::NotAFile)
    } else if metadata.len() > MAX_MIB << 20 {
        Err(Trouble::TooLarge(MAX_MIB))
    } else {
        String::from_utf8(fs::read(path)?).map(Some).map_err(|_| Trouble::NotUtf8)
    }
}

/// Replaces the file's text in one step, after saving the old text beside it. A missing file counts as empty.
pub fn edit(path: &Path, change: impl Fn(&str) -> Result<String, Trouble>) -> Result<Change, Trouble> {
    for _ in 0..ATTEMPTS {
        let old = read(path)?;
        let new = change(old.as_deref().unwrap_or_default())?;
        if new == old.as_deref().unwrap_or_default() {
            return Ok(Change { file: path.into(), changed: false, backup: None });
        }
        let (target, metadata) = match old {
            Some(_) => (fs::canonicalize(path)?, Some(fs::metadata(path)?)),
            None => (path.into(), None),
        };
        if metadata.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(Trouble::ReadOnly);
        }
        let staged = stage(&target, &new, metadata.as_ref())?;
        let backup = old.as_deref().map(|old| back_up(path, old, metadata.as_ref())).transpose()?;
        // A running client may have saved its own settings meanwhile, and no client takes a lock.
        if read(path)? == old {
            staged.persist(target).map_err(io::Error::from)?;
            return Ok(Change { file: path.into(), changed: true, backup });
        }
    }
    Err(Trouble::Busy)
}

/// The copy goes beside a link, not beside its target, which is often in a repository of dotfiles.
fn back_up(path: &Path, text: &str, like: Option<&Metadata>) -> io::Result<PathBuf> {
    let backup = path.with_added_extension("sctl-backup");
    stage(&backup, text, like)?.persist(&backup)?;
    Ok(backup)
}

/// A temporary file beside `target`, with the owner and permissions of `like`, or else private.
fn stage(target: &Path, text: &str, like: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::Builder::new().prefix(".sctl-").tempfile_in(folder)?;
    staged.write_all(text.as_bytes())?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root needs to.
            let _ = fchown(staged.as_file(), Some(like.uid()), Some(like.gid()));
        }
        staged.as_file().set_permissions(like.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_save_by_the_client_during_the_edit_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        fs::write(&path, "old").unwrap();
        let first = Cell::new(true);
        let change = edit(&path, |text| {
            if first.replace(false) {
                fs::write(&path, "theirs")?;
            }
            Ok(format!("{text} and ours"))
        });
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs and ours");
        assert_eq!(fs::read_to_string(change.unwrap().backup.unwrap()).unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
