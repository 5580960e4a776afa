fn main() {
    let bundle = sctl_bundle::build("src-tauri/crates/page/agent");
    println!("cargo::rustc-env=AGENT_DIR={}", bundle.display());
}
