//! Fills a data directory's audit log with made-up rows, for benchmarks: `fill_audit <data dir> <rows>`.

use sctl_api::state::{AuditQuery, AuditRow};
use sctl_store::{DataDir, Store};

const SPAN_MS: i64 = 80 * 24 * 3600 * 1000;
const CLIENTS: [&str; 4] = ["claude-code", "cursor", "codex", "sctl-cli"];
const LABELS: [&str; 7] = ["Send", "Add to cart", "Next page", "Save draft", "Search", "Invoice", "Sign out"];
const STEPS: [(&str, &str); 3] =
    [("page_click", "Clicked button"), ("page_fill", "Filled textbox"), ("page_select", "Chose in combobox")];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, rows] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: fill_audit <data dir> <rows>".into());
    };
    let rows: usize = rows.parse()?;
    let store = Store::open(&DataDir::resolve(Some(folder.into()))?)?;
    let start = jiff::Timestamp::now().as_millisecond() - SPAN_MS;
    for n in 0..rows {
        let (operation, verb) = STEPS[n % STEPS.len()];
        let row = AuditRow {
            id: 0,
            undo: None,
            at: start + SPAN_MS * n as i64 / rows as i64,
            client: CLIENTS[n / 50 % CLIENTS.len()].into(),
            browser: Some("chrome-07bc".into()),
            tab_id: Some(1000 + (n / 20 % 500) as u32),
            site: Some(format!("shop{}.example", n / 20 % 301)),
            operation: operation.into(),
            summary: format!("{verb} “{} {}”", LABELS[n % LABELS.len()], n % 9973),
            decision: Some("allowed by a grant".into()),
            outcome: if n % 41 == 0 { "TIMEOUT" } else { "ok" }.into(),
            duration_ms: (n % 400) as f64 / 10.0,
            result_bytes: 150 + (n % 900) as u32,
        };
        store.record(row).await;
    }
    // Recording reports no failure, so the newest row is looked for.
    match store.audit(AuditQuery::default()).await?.first() {
        Some(newest) if newest.id >= rows as i64 => Ok(()),
        _ => Err("not all rows were written".into()),
    }
}
