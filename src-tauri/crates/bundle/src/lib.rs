//! Builds embedded TypeScript from cargo's build scripts, so that plain `cargo build` gives whole programs.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

const LOCK_FILE: &str = "package-lock.json";

/// Runs `node <folder>/build.mjs <out>` and returns `out`, a fresh directory under `OUT_DIR`.
///
/// `folder` is relative to the repository. Cargo runs the build script again when a file in it changes.
///
/// # Panics
///
/// If Node is missing or the build fails, with a message that says so.
pub fn build(folder: &str) -> PathBuf {
    // Read when the script runs, so that a checkout can be moved with its `target`.
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("a build script has CARGO_MANIFEST_DIR"));
    let root = package.ancestors().find(|dir| dir.join(LOCK_FILE).exists()).expect("the crate lies in the repository");
    let source = root.join(folder);
    let lock_file = root.join(LOCK_FILE);
    for input in [&source, &lock_file] {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    install_packages(root, &lock_file);

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("a build script has OUT_DIR")).join("bundle");
    let _ = fs::remove_dir_all(&out);
    fs::create_dir_all(&out).expect("OUT_DIR is writable");
    run(Command::new("node").arg("build.mjs").arg(&out).current_dir(source));
    out
}

fn install_packages(root: &Path, lock_file: &Path) {
    // Build scripts run side by side, and share one node_modules.
    let turn = File::create(root.join(".npm-install.lock")).expect("the repository is writable");
    turn.lock().expect("the lock file can be locked");

    let wanted = fs::read(lock_file).expect("package-lock.json is readable");
    let stamp = root.join("node_modules/.installed-lock.json");
    if fs::read(&stamp).ok().as_ref() != Some(&wanted) {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        run(Command::new(npm).args(["ci", "--include=dev", "--ignore-scripts", "--no-audit"]).current_dir(root));
        fs::write(stamp, wanted).expect("node_modules is writable");
    }
}

fn run(command: &mut Command) {
    let program = command.get_program().to_string_lossy().into_owned();
    // Cargo reads a build script's standard output as instructions.
    match command.stdout(std::io::stderr()).status() {
        Ok(status) => assert!(status.success(), "{program} failed; its output is above"),
        Err(cause) => panic!("cannot run {program} ({cause}): install Node.js 20.19 or newer, with npm"),
    }
}
