//! What no policy allows: our own extension's pages, which hold its key, and the files of the data directory.

use std::{
    fs,
    path::{Path, PathBuf},
};

use sctl_api::{Code, Error, Result, text};
use sctl_guard::Place;
use sctl_store::DataDir;

const EXTENSION: &str = "chrome-extension://";

/// A place that a client wants loaded. A file comes back with its links resolved.
pub fn open(data_dir: &DataDir, own_origin: Option<&str>, place: Place) -> Result<Place> {
    match place {
        Place::Internal(origin) if origin.starts_with(EXTENSION) && own_origin.is_none_or(|own| own == origin) => {
            Err(Code::Blocked.error("no agent may open a page of the sctl Browser extension"))
        }
        Place::File(path) => outside(data_dir, &path).map(Place::File),
        place => Ok(place),
    }
}

/// A place that a tab or a frame shows.
pub fn work_on(data_dir: &DataDir, place: Place) -> Result<Place> {
    match place {
        Place::Internal(origin) if origin.starts_with(EXTENSION) => {
            Err(Code::PageNotAutomatable.error("sctl does not work on the pages of extensions; use another tab"))
        }
        place => open(data_dir, None, place),
    }
}

/// Chrome keeps an extension out of the browser's own pages, whose settings reach the disk. It does not keep out CDP.
pub fn internal(managed: bool, place: Place) -> Result<Place> {
    match place {
        Place::Internal(_) if managed => {
            Err(Code::PageNotAutomatable.error("sctl does not work on the browser's own pages; use another tab"))
        }
        place => Ok(place),
    }
}

/// A file for a page, with its links resolved.
pub fn upload(data_dir: &DataDir, path: &Path) -> Result<PathBuf> {
    let resolved = outside(data_dir, path)?;
    match path.is_absolute() && resolved.is_file() {
        true => Ok(resolved),
        false => Err(Error::invalid(format!(
            "{} is not the absolute path of an existing file",
            text::label(&path.to_string_lossy(), 200)
        ))),
    }
}

/// Any path but the data directory's, with its links resolved.
pub fn outside(data_dir: &DataDir, path: &Path) -> Result<PathBuf> {
    // A file that does not exist yet is judged by the nearest folder that does.
    let resolve = |path: &Path| {
        let resolved = path.ancestors().find_map(|known| {
            Some(
                fs::canonicalize(known).ok()?.components().chain(path.strip_prefix(known).ok()?.components()).collect(),
            )
        });
        resolved.unwrap_or_else(|| path.to_owned())
    };
    let (resolved, inside): (PathBuf, PathBuf) = (resolve(path), resolve(data_dir.path()));
    match resolved.starts_with(&inside) || is_hard_linked_into(&resolved, &inside) {
        true => Err(Code::Blocked.error("no agent may reach a file of sctl's data directory")),
        false => Ok(resolved),
    }
}

#[cfg(unix)]
fn is_hard_linked_into(file: &Path, folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    fn holds(folder: &Path, file: &fs::Metadata) -> bool {
        fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| match entry.metadata() {
            Ok(found) if found.is_dir() => holds(&entry.path(), file),
            Ok(found) => (found.dev(), found.ino()) == (file.dev(), file.ino()),
            Err(_) => false,
        })
    }
    fs::metadata(file).is_ok_and(|file| file.is_file() && file.nlink() > 1 && holds(folder, &file))
}

/// The standard library does not give a file's identity here.
#[cfg(not(unix))]
fn is_hard_linked_into(_file: &Path, _folder: &Path) -> bool {
    false
}
