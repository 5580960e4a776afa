use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use rusqlite::Connection;
use sctl_api::state::{AuditQuery, AuditRow, ExportFormat};

use super::query::{MAX_LIMIT, select};
use crate::{Store, database::Result};

const COLUMNS: [&str; 11] = [
    "time",
    "client",
    "browser",
    "tab",
    "site",
    "operation",
    "summary",
    "decision",
    "outcome",
    "duration_ms",
    "result_bytes",
];

impl Store {
    /// Writes every row that matches, newest first, and counts them. The file appears whole or not at all.
    pub async fn export_audit(&self, query: AuditQuery, format: ExportFormat, path: PathBuf) -> Result<u64> {
        self.read(move |db| {
            let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            let mut out = BufWriter::new(file.as_file());
            let count = match format {
                ExportFormat::Jsonl => each_row(db, query, |row| {
                    serde_json::to_writer(&mut out, row)?;
                    out.write_all(b"\n")
                })?,
                ExportFormat::Csv => {
                    // Without the byte order mark, Excel does not read the file as UTF-8.
                    out.write_all("\u{feff}".as_bytes())?;
                    // Quoted throughout, so that no cell splits where a spreadsheet expects semicolons.
                    let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(&mut out);
                    csv.write_record(COLUMNS).map_err(io::Error::from)?;
                    let count = each_row(db, query, |row| Ok(csv.write_record(cells(row))?))?;
                    csv.flush()?;
                    count
                }
            };
            out.flush()?;
            drop(out);
            file.persist(path).map_err(io::Error::from)?;
            Ok(count)
        })
        .await
    }
}

fn each_row(db: &Connection, query: AuditQuery, mut write: impl FnMut(&AuditRow) -> io::Result<()>) -> Result<u64> {
    let mut query = AuditQuery { limit: Some(MAX_LIMIT), ..query };
    let mut count = 0;
    loop {
        let rows = select(db, &query)?;
        let Some(last) = rows.last() else { return Ok(count) };
        query.before = Some(last.id);
        count += rows.len() as u64;
        rows.iter().try_for_each(&mut write)?;
    }
}

fn cells(row: &AuditRow) -> [String; COLUMNS.len()] {
    let optional = |text: &Option<String>| inert(text.as_deref().unwrap_or_default());
    [
        jiff::Timestamp::from_millisecond(row.at).map(|time| time.to_string()).unwrap_or_default(),
        inert(&row.client),
        optional(&row.browser),
        row.tab_id.map(|tab| tab.to_string()).unwrap_or_default(),
        optional(&row.site),
        inert(&row.operation),
        inert(&row.summary),
        optional(&row.decision),
        inert(&row.outcome),
        format!("{:.1}", row.duration_ms),
        row.result_bytes.to_string(),
    ]
}

/// Keeps a spreadsheet from reading a cell as a formula.
fn inert(text: &str) -> String {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if formula || text.starts_with(['\t', '\r', '\n']) { format!("'{text}") } else { text.into() }
}
