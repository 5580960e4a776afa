use std::time::Duration;

use jiff::{Timestamp, tz::TimeZone};
use sctl_api::ops::debug::{
    Base, ConsoleRecord, Counts, Listing, RequestRecord, RequestState, Statuses, Stopped, TabStatus,
};
use sctl_mcp::note;

use crate::{
    failure::Outcome,
    output,
    table::{self, Row},
    time,
};

pub fn started(status: TabStatus) -> Outcome {
    output::line(format!(
        "tab {} is recording, until `sctl debug stop`, a detach, or 60 minutes without a debug command",
        status.base.tab_id
    ))
}

pub fn stopped(Stopped { tab_ids, tab }: Stopped) -> Outcome {
    match tab {
        Some(tab) if tab_ids.is_empty() => output::line(format!("tab {} was not recording", tab.tab_id)),
        None if tab_ids.is_empty() => output::line("no tab was recording"),
        _ => output::lines(tab_ids.iter().map(|tab| format!("tab {tab} stopped recording"))),
    }
}

pub fn cleared(base: Base) -> Outcome {
    output::line(format!("cleared the debug records of tab {}", base.tab_id))
}

pub fn statuses(Statuses { tabs }: Statuses) -> Outcome {
    let counts = |Counts { records, dropped }| match dropped {
        0 => records.to_string(),
        _ => format!("{records} ({dropped} dropped)"),
    };
    let remaining = |ms: u64| humantime::format_duration(Duration::from_secs(ms / 1000)).to_string().replace(' ', "");
    let row = |TabStatus { base, remaining_ms, console, network }| {
        vec![
            base.tab_id.to_string(),
            if base.recording { "yes" } else { "no" }.into(),
            remaining_ms.map(remaining).unwrap_or_default(),
            base.attached_at.and_then(|at| at.parse().ok()).map(time::local).unwrap_or_default(),
            counts(console),
            counts(network),
        ]
    };
    let headings = ["TAB", "RECORDING", "REMAINING", "ATTACHED", "CONSOLE", "NETWORK"];
    table::print("attached tabs", &headings, tabs.into_iter().map(row))
}

pub fn console(listing: Listing<ConsoleRecord>) -> Outcome {
    print("console records", &["SEQ", "TIME", "LEVEL", "SOURCE", "LOCATION", "TEXT"], listing, |record| {
        let numbers = [record.line, record.column].into_iter().flatten().map(|number| format!(":{number}"));
        vec![
            record.seq.to_string(),
            time_of_day(&record.time),
            record.level.to_string(),
            record.source.to_string(),
            record.url.map(|url| url + &numbers.collect::<String>()).unwrap_or_default(),
            record.text + if record.truncated { "…" } else { "" },
        ]
    })
}

pub fn network(listing: Listing<RequestRecord>) -> Outcome {
    print("requests", &["ID", "TIME", "METHOD", "STATUS", "TYPE", "SIZE", "DURATION", "URL"], listing, |record| {
        let status = match (record.state, record.status) {
            (RequestState::Failed, _) => format!("failed:{}", record.error.as_deref().unwrap_or_default()),
            (_, Some(status)) => status.to_string(),
            (state, None) => state.to_string(),
        };
        let (size, duration) = (size(&record).unwrap_or_default(), duration(&record).unwrap_or_default());
        let (id, time) = (record.id.to_string(), time_of_day(&record.start_time));
        vec![id, time, record.method, status, record.r#type.to_string(), size, duration, record.url]
    })
}

fn size(record: &RequestRecord) -> Option<String> {
    if record.from_cache { Some("(cache)".into()) } else { record.transfer_size.map(|bytes| bytes.to_string()) }
}

pub fn duration(record: &RequestRecord) -> Option<String> {
    record.duration_ms.map(|ms| format!("{ms}ms"))
}

pub fn time_of_day(time: &str) -> String {
    let local = |at: Timestamp| at.to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S%.3f").to_string();
    time.parse().map(local).unwrap_or_default()
}

fn print<R>(noun: &str, headings: &[&str], listing: Listing<R>, row: fn(R) -> Row) -> Outcome {
    if listing.cursor_reset {
        note("the cursor was outdated by a clear or a detach, so this starts at the oldest record");
    }
    table::print(noun, headings, listing.records.into_iter().map(row))?;
    if listing.base.dropped > 0 {
        note(format!("{} older records were dropped", listing.base.dropped));
    }
    if listing.has_more {
        note(format!("more records match; continue with --after {}", listing.next));
    }
    Ok(())
}
