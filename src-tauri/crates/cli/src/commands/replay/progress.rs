//! A line on the terminal that says which step is running.

use std::io::{self, IsTerminal, Write};

use sctl_api::text;
use unicode_width::UnicodeWidthChar;

const COLUMNS: usize = 79;
/// A line that is too long must not wrap, or the next could not take its place.
const NO_WRAP: (&str, &str) = ("\x1b[?7l", "\x1b[?7h");

/// Takes the place of the last one. With "", it leaves the line to other output.
pub fn show(line: &str) {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return;
    }
    let mut width = 0;
    let fits = |c: &char| {
        width += c.width().unwrap_or_default();
        width <= COLUMNS
    };
    let line: String = text::printable(line).chars().take_while(fits).collect();
    let _ = io::stderr().write_all(format!("\r\x1b[K{}{line}{}", NO_WRAP.0, NO_WRAP.1).as_bytes());
}
