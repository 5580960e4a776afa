use std::time::Duration;

use clap::{Args, value_parser};
use sctl_api::{
    Millis,
    ops::trust::AuditListing,
    state::{AuditQuery, AuditRow},
};
use sctl_mcp::note;
use serde_json::json;

use crate::{
    failure::Outcome,
    output::{self, Format},
    parsers,
    session::Session,
    table::{self, Row, Table},
    time,
};

const HEADINGS: &[&str] = &["TIME", "CLIENT", "SITE", "OPERATION", "OUTCOME", "DECISION", "SUMMARY"];
const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);
const MOST_ROWS: u32 = 1000;

#[derive(Args)]
pub struct Audit {
    /// Only rows since this time: RFC 3339, or an age such as 7d, 12h or 30m
    #[arg(long, value_name = "TIME", value_parser = time::parse_moment)]
    since: Option<Millis>,
    /// Only this client's
    #[arg(long, value_name = "LABEL", value_parser = parsers::text())]
    client: Option<String>,
    /// Only this site's
    #[arg(long, value_parser = parsers::text())]
    site: Option<String>,
    /// Only rows that ended so: ok, failed, or an error code
    #[arg(long, value_parser = parsers::text())]
    outcome: Option<String>,
    /// Only rows with these words
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// How many of the newest rows to show
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..=i64::from(MOST_ROWS)))]
    limit: u32,
    /// Go on printing rows as they are written (with -o json, one object a line)
    #[arg(short, long)]
    follow: bool,
}

impl Audit {
    pub fn run(self, session: &Session) -> Outcome {
        let Self { since, client, site, outcome, search, limit, follow } = self;
        let query = AuditQuery { since, client, site, outcome, search, limit: Some(limit), ..AuditQuery::default() };
        if follow {
            return follow_log(session, query);
        }
        session.run::<AuditQuery>(json!(query), |AuditListing { rows }| {
            let full = rows.len() == limit as usize;
            table::print("activity", HEADINGS, rows.into_iter().rev().map(row))?;
            if full {
                note(format_args!("these are the newest {limit} rows; there may be older ones"));
            }
            Ok(())
        })
    }
}

fn follow_log(session: &Session, mut query: AuditQuery) -> Outcome {
    let mut table = Table::new(HEADINGS);
    let mut rows = fetch(session, &query)?;
    query.limit = Some(MOST_ROWS);
    loop {
        query.after = rows.first().map(|newest| newest.id).or(query.after);
        let oldest_first = rows.into_iter().rev();
        output::write(&match session.format {
            Format::Table | Format::Source => table.render(oldest_first.map(row)),
            Format::Json => oldest_first.map(|row| output::harmless_json(&json!(row).to_string()) + "\n").collect(),
        })?;
        std::thread::sleep(FOLLOW_INTERVAL);
        rows = fetch(session, &query)?;
        let mut page = rows.len();
        while page == MOST_ROWS as usize {
            let older = fetch(session, &AuditQuery { before: rows.last().map(|oldest| oldest.id), ..query.clone() })?;
            page = older.len();
            rows.extend(older);
        }
    }
}

fn fetch(session: &Session, query: &AuditQuery) -> Outcome<Vec<AuditRow>> {
    Ok(session.call::<AuditQuery>(json!(query))?.output::<AuditListing>()?.rows)
}

fn row(row: AuditRow) -> Row {
    let (site, decision) = (row.site.unwrap_or_default(), row.decision.unwrap_or_default());
    vec![time::local_millis(row.at), row.client, site, row.operation, row.outcome, decision, row.summary]
}
