//! Cuts long text into pieces of a bounded size.

use std::{fmt, str::FromStr};

use sctl_api::Error;

/// Begins a piece that starts within a line, so that page text never stands at the start of one.
const CONTINUED: &str = "…";

/// Where a piece starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor {
    /// Ties the cursor to the text that it is for.
    pub tag: u32,
    pub line: usize,
    /// Bytes of the line that earlier pieces held.
    pub offset: usize,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c{:x}-{}-{}", self.tag, self.line, self.offset)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || match text.strip_prefix('c')?.split('-').collect::<Vec<_>>()[..] {
            [tag, line, offset] => Some(Self {
                tag: u32::from_str_radix(tag, 16).ok()?,
                line: line.parse().ok()?,
                offset: offset.parse().ok()?,
            }),
            _ => None,
        };
        parse().ok_or_else(|| Error::invalid("after must be the `next` of an earlier result, unchanged"))
    }
}

pub struct Piece {
    pub text: String,
    pub next: Option<Cursor>,
}

/// Lines that are printed on demand.
pub trait Source {
    fn line_count(&self) -> usize;
    /// Prints a line, without a line end.
    fn print(&self, line: usize, out: &mut String);
    /// The tag of a cursor at this line.
    fn tag(&self, line: usize) -> u32;
}

/// As much as fits in `max_bytes` from `start` on, with a last line that says so if more follows. It is cut between
/// lines, unless one line alone is too long.
pub fn piece(source: &impl Source, start: Cursor, max_bytes: usize) -> Piece {
    let count = source.line_count();
    let notice = |next: Cursor| format!("\n(cut: {} more lines; continue with after={next})", count - next.line);
    let longest_notice = notice(Cursor { tag: u32::MAX, line: 0, offset: u32::MAX as usize }).len() + 8;
    let room = max_bytes.saturating_sub(longest_notice).max(CONTINUED.len() + char::MAX.len_utf8());

    let mut text = String::new();
    // The last place at which the text could be cut and still leave room for the notice.
    let mut cut = None;
    for line in start.line..count {
        if line > start.line {
            if text.len() <= room {
                cut = Some((text.len(), line, 0));
            }
            text.push('\n');
        }
        source.print(line, &mut text);
        if line == start.line && start.offset > 0 {
            text.replace_range(..text.floor_char_boundary(start.offset), CONTINUED);
        }
        if text.len() > max_bytes {
            let (end, line, offset) = cut.unwrap_or_else(|| {
                let end = text.floor_char_boundary(room);
                let lead = if start.offset > 0 { CONTINUED.len() } else { 0 };
                (end, start.line, start.offset.saturating_add(end - lead))
            });
            let next = Cursor { tag: source.tag(line), line, offset };
            text.truncate(end);
            return Piece { text: text + &notice(next), next: Some(next) };
        }
    }
    Piece { text, next: None }
}
