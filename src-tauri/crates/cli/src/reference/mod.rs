//! Keeps the generated halves of two pages of the manual equal to the program.

mod commands;
mod tools;

use std::{env, fs, path::Path};

const MARKER: &str = "<!-- The rest is generated. -->\n";
const REGENERATE: &str = "SCTL_UPDATE_DOCS=1 cargo test --workspace --bin sctl reference";

#[test]
fn the_tool_reference_is_current() {
    check("tools.md", &tools::reference());
}

#[test]
fn the_command_reference_is_current() {
    check("commands.md", &commands::reference());
}

fn check(name: &str, wanted: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs").join(name);
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (introduction, generated) = page.split_once(MARKER).expect("the page has lost its marker");
    if env::var_os("SCTL_UPDATE_DOCS").is_some() {
        fs::write(&path, format!("{introduction}{MARKER}{wanted}")).unwrap();
    } else {
        assert!(generated == wanted, "docs/{name} is behind the program. Run: {REGENERATE}");
    }
}

fn code_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

fn markdown(text: &str) -> String {
    ['\\', '<', '|', '*'].iter().fold(text.into(), |text, c| text.replace(*c, &format!("\\{c}")))
}
