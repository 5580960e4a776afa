fn main() {
    println!("cargo::rustc-env=SCTL_UI_DIR={}", sctl_bundle::build("ui").display());
    tauri_build::build();
}
