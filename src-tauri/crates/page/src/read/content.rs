//! `page_read`.

use std::time::Duration;

use sctl_api::{
    Code, Error,
    ops::page::{
        LoadState,
        read::{PageRead, Reading},
    },
};
use tokio::time::timeout;

use super::{
    article::Selection,
    finish,
    gather::{self, Wanted},
    markdown,
    paging::{self, Cursor, Source},
    records::Tree,
};
use crate::{
    Done,
    fault::{Fault, Result},
    frame::Frame,
    tools::{navigate, wait},
    turn::Turn,
};

/// A page that has just loaded with less text than this may still be fetching its content.
const SHELL_BYTES: usize = 200;
const CONTENT_COMES_WITHIN: Duration = Duration::from_secs(5);

pub async fn run(turn: &Turn, PageRead { url, extent }: &PageRead) -> Result<Done> {
    let cursor = extent.after.as_deref().map(str::parse).transpose()?;
    let root = extent.root.as_deref();
    if let Some(url) = url {
        navigate::goto(turn, url).await?;
    }
    let mut read = markdown_of(turn, root).await;
    let is_shell = match &read {
        Ok((_, text)) => text.len() < SHELL_BYTES,
        Err(fault) => matches!(fault, Fault::Failed(error) if error.code == Code::NotFound),
    };
    if url.is_some() && is_shell {
        timeout(CONTENT_COMES_WITHIN, wait::load(turn, LoadState::NetworkIdle)).await.ok().transpose()?;
        read = markdown_of(turn, root).await;
    }

    let (main, text) = read?;
    let lines = Markdown(text.lines().collect());
    let start = cursor.map_or(Ok(Cursor::default()), |cursor| lines.locate(cursor))?;
    finish(turn, &main, paging::piece(&lines, start, extent.max_bytes()), Reading::default())
}

async fn markdown_of(turn: &Turn, root: Option<&str>) -> Result<(Frame, String)> {
    let main = turn.main().await?;
    let capture = gather::page(turn, &main, root, Wanted { content: true, ..Wanted::default() }).await?.capture;
    let tree = Tree::new(&capture);
    let selection = if root.is_some() { Selection::whole } else { Selection::main_content };
    Ok((main, markdown::render(&selection(tree.roots()))))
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
