use sctl_api::text;
use unicode_width::UnicodeWidthStr;

use crate::{failure::Outcome, output};

/// A longer cell is printed whole, but does not push every other row's columns out with it.
const WIDEST_COLUMN: usize = 120;

pub type Row = Vec<String>;

/// Prints a table, or `(no <noun>)` when it has no rows.
pub fn print(noun: &str, headings: &[&str], rows: impl IntoIterator<Item = Row>) -> Outcome {
    let rows: Vec<_> = rows.into_iter().collect();
    if rows.is_empty() {
        output::line(format!("(no {noun})"))
    } else {
        output::write(&Table::new(headings).render(rows))
    }
}

/// Columns that stay aligned, as far as they can, while more rows arrive.
pub struct Table {
    /// Until they have been printed.
    headings: Option<Row>,
    widths: Vec<usize>,
}

impl Table {
    pub fn new(headings: &[&str]) -> Self {
        Self {
            headings: Some(headings.iter().map(|&heading| heading.into()).collect()),
            widths: vec![0; headings.len()],
        }
    }

    pub fn render(&mut self, rows: impl IntoIterator<Item = Row>) -> String {
        let cell = |cell: String| if cell.is_empty() { "-".into() } else { text::printable(&cell) };
        let rows = self.headings.take().into_iter().chain(rows);
        let rows: Vec<Row> = rows.map(|row| row.into_iter().map(cell).collect()).collect();
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            if cell.width() <= WIDEST_COLUMN {
                self.widths[column] = self.widths[column].max(cell.width());
            }
        }
        let mut rendered = String::new();
        for row in &rows {
            let Some((last, others)) = row.split_last() else { continue };
            for (cell, width) in others.iter().zip(&self.widths) {
                rendered.extend([cell.as_str(), &" ".repeat(width.saturating_sub(cell.width()) + 2)]);
            }
            rendered.extend([last.as_str(), "\n"]);
        }
        rendered
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_align_by_what_the_terminal_shows() {
        let long = "x".repeat(200);
        let rows = ["日本語", "a\nb", "", &long].map(|title| vec![title.into(), "u".into()]);
        let mut table = Table::new(&["TITLE", "URL"]);
        assert_eq!(table.render(rows), format!("TITLE   URL\n日本語  u\na\\nb    u\n-       u\n{long}  u\n"));
        assert_eq!(table.render([vec!["b".into(), "v".into()]]), "b       v\n");
    }
}
