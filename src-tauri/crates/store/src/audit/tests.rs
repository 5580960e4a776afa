use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use sctl_api::state::{AuditQuery, AuditRow, ExportFormat};

use crate::{Store, database::tests::temporary};

fn row(at: i64, client: &str, site: &str, summary: &str, outcome: &str) -> AuditRow {
    let (client, summary, outcome) = (client.into(), summary.into(), outcome.into());
    AuditRow { at, client, site: Some(site.into()), summary, outcome, ..AuditRow::default() }
}

async fn times(store: &Store, query: serde_json::Value) -> Vec<i64> {
    store.audit(serde_json::from_value(query).unwrap()).await.unwrap().iter().map(|row| row.at).collect()
}

#[tokio::test]
async fn filters_search_and_paging_combine() {
    let (_folder, data_dir) = temporary();
    let store = Store::open(&data_dir).unwrap();
    store.record(row(1, "editor", "example.com", "Clicked button “Überweisen”", "ok")).await;
    store.record(row(2, "editor 2", "mail.example.com", "Clicked link “Inbox”", "TIMEOUT")).await;
    store.record(row(3, "editor", "example.com", "Took a snapshot", "BLOCKED")).await;

    use serde_json::json;
    for (query, expected) in [
        (json!({}), vec![3, 2, 1]),
        (json!({"client": "editor"}), vec![3, 1]),
        (json!({"site": "example.com", "outcome": "failed"}), vec![3]),
        (json!({"search": "CLICK überw"}), vec![1]),
        (json!({"search": "\" OR * NOT ("}), vec![]),
        (json!({"search": "click", "since": 2}), vec![2]),
        (json!({"before": 3, "limit": 1}), vec![2]),
        (json!({"after": 2}), vec![3]),
    ] {
        assert_eq!(times(&store, query.clone()).await, expected, "{query}");
    }
    assert_eq!(store.audit_chart(0, 2, 3).await.unwrap(), [1, 2, 0]);

    store.prune_audit(3).await.unwrap();
    assert_eq!(times(&store, json!({"search": "editor"})).await, [3]);
    assert_eq!(store.audit_facets().await.unwrap().clients, ["editor"]);
    store.clear_audit().await.unwrap();
    assert!(times(&store, json!({"search": "editor"})).await.is_empty());
}

#[tokio::test]
async fn a_durable_row_is_completed_in_place() {
    let (_folder, data_dir) = temporary();
    let store = Store::open(&data_dir).unwrap();
    let id = store.record_durably(row(1, "a", "b", "Close a tab", "started")).await.unwrap();
    store.record(AuditRow { id, ..row(1, "a", "b", "Close a tab", "ok") }).await;
    assert_eq!(times(&store, serde_json::json!({"outcome": "ok"})).await, [1]);
    assert!(times(&store, serde_json::json!({"outcome": "started"})).await.is_empty());
}

#[tokio::test]
async fn any_text_is_found_by_itself_and_exported_inert() {
    let (folder, data_dir) = temporary();
    let store = Store::open(&data_dir).unwrap();
    let mut runner = TestRunner::deterministic();
    for at in 0..100 {
        let text = "[=+@\" ,*a-c]{0,3}\\PC{0,12}".new_tree(&mut runner).unwrap().current();
        store.record(row(at, &text, "a.test", &text, "ok")).await;
        let found = times(&store, serde_json::json!({"search": text, "client": text, "limit": 1})).await;
        assert_eq!(found, [at], "{text:?}");
    }

    let path = folder.path().join("log.csv");
    assert_eq!(store.export_audit(AuditQuery::default(), ExportFormat::Csv, path.clone()).await.unwrap(), 100);
    let records: Vec<_> = csv::Reader::from_path(path).unwrap().records().map(Result::unwrap).collect();
    assert_eq!(records.len(), 100);
    assert!(records.iter().flatten().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@'])));
}
