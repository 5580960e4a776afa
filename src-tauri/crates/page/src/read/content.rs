//! `page_read`.

use sctl_api::{
    Error,
    ops::page::read::{PageRead, Reading},
};

use super::{
    article::Selection,
    finish,
    gather::{self, Wanted},
    markdown,
    paging::{self, Cursor, Source},
    records::Tree,
};
use crate::{Done, fault::Result, turn::Turn};

pub async fn run(turn: &Turn, PageRead { extent, .. }: &PageRead) -> Result<Done> {
    let cursor = extent.after.as_deref().map(str::parse).transpose()?;
    let main = turn.main().await?;
    let wanted = Wanted { content: true, ..Wanted::default() };
    let capture = gather::page(turn, &main, extent.root.as_deref(), wanted).await?.capture;
    let tree = Tree::new(&capture);
    let selection = if extent.root.is_some() { Selection::whole } else { Selection::main_content };
    let text = markdown::render(&selection(tree.roots()));

    let lines = Markdown(text.lines().collect());
    let start = cursor.map_or(Ok(Cursor::default()), |cursor| lines.locate(cursor))?;
    finish(turn, &main, paging::piece(&lines, start, extent.max_bytes()), Reading::default())
}

/// With `url` every piece comes from another tab, so nothing is kept: a cursor finds its place by the text there.
pub struct Markdown<'a>(pub Vec<&'a str>);

impl Markdown<'_> {
    pub fn locate(&self, cursor: Cursor) -> Result<Cursor, Error> {
        let fitting = (0..self.0.len()).filter(|line| self.tag(*line) == cursor.tag);
        let line = fitting.min_by_key(|line| line.abs_diff(cursor.line)).ok_or_else(|| {
            Error::invalid(
                "after does not fit the page's text; give the same url and root, or read again without after",
            )
        })?;
        Ok(Cursor { line, ..cursor })
    }
}

impl Source for Markdown<'_> {
    fn line_count(&self) -> usize {
        self.0.len()
    }

    fn print(&self, line: usize, out: &mut String) {
        out.push_str(self.0[line]);
    }

    fn tag(&self, line: usize) -> u32 {
        // Every other line is blank.
        super::digest(&self.0[line..self.0.len().min(line + 2)]) as u32
    }
}
