//! Builds the extension, and lists its files for `include!`.

use std::{env, fmt::Write, fs, io, path::Path};

fn main() -> io::Result<()> {
    let folder = sctl_bundle::build("extension");
    println!("cargo::rerun-if-changed=../../../icons");
    let mut list = String::new();
    add_files(&folder, "", &mut list)?;
    let out = env::var_os("OUT_DIR").expect("a build script has OUT_DIR");
    fs::write(Path::new(&out).join("extension.rs"), format!("&[{list}]"))
}

fn add_files(folder: &Path, prefix: &str, list: &mut String) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        if path.is_dir() {
            add_files(&path, &format!("{name}/"), list)?;
        } else {
            write!(list, "({name:?}, include_bytes!({path:?})),").map_err(io::Error::other)?;
        }
    }
    Ok(())
}
