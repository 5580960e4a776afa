fn main() {
    let bundle = sctl_bundle::build("src-tauri/crates/mcp/replay");
    println!("cargo::rustc-env=REPLAY_DIR={}", bundle.display());
}
