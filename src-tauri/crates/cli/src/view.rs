//! How a browser command shows its result, declared over the result's JSON.

use sctl_mcp::note;
use serde_json::Value;

use crate::{failure::Outcome, output, table, time};

#[derive(Clone, Copy)]
pub struct Column {
    heading: &'static str,
    cell: Cell,
}

#[derive(Clone, Copy)]
enum Cell {
    Field(&'static str),
    Time(&'static str),
    Computed(fn(&Value) -> String),
}

pub const fn field(heading: &'static str, key: &'static str) -> Column {
    Column { heading, cell: Cell::Field(key) }
}

/// A field that holds milliseconds since the epoch.
pub const fn moment(heading: &'static str, key: &'static str) -> Column {
    Column { heading, cell: Cell::Time(key) }
}

pub const fn computed(heading: &'static str, cell: fn(&Value) -> String) -> Column {
    Column { heading, cell: Cell::Computed(cell) }
}

const BROWSER: Column = computed("BROWSER", |item| plain(&item["browser"]["name"]));

#[derive(Clone, Copy)]
pub enum View {
    /// A row for each item under `key`, or `(no <noun>)`. Items of several browsers gain a last column.
    List {
        key: &'static str,
        noun: &'static str,
        columns: &'static [Column],
    },
    /// The result as one row, or as a row for each value if its first column holds a list.
    Fields(&'static [Column]),
    Line(fn(&Value) -> String),
}

impl View {
    pub fn print(self, result: &Value) -> Outcome {
        match self {
            Self::List { key, noun, columns } => {
                let items = one_or_many(&result[key]);
                let merged = items.first().is_some_and(|item| item["browser"].is_object());
                let columns: Vec<_> = columns.iter().copied().chain(merged.then_some(BROWSER)).collect();
                table::print(noun, &headings(&columns), items.iter().map(|item| cells(&columns, item)))?;
                if result["hasMore"] == true {
                    note("there are more; raise --limit, or narrow the search");
                }
                Ok(())
            }
            Self::Fields(columns @ [Column { cell: Cell::Field(key), .. }, others @ ..]) => {
                let row = |value| [vec![plain(value)], cells(others, result)].concat();
                table::print("results", &headings(columns), one_or_many(&result[key]).iter().map(row))
            }
            Self::Fields(columns) => table::print("results", &headings(columns), [cells(columns, result)]),
            Self::Line(line) => output::line(line(result)),
        }
    }
}

/// A value without JSON's quotes. A missing one is empty.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn listed(list: &Value, separator: &str) -> String {
    one_or_many(list).iter().map(plain).collect::<Vec<_>>().join(separator)
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn headings(columns: &[Column]) -> Vec<&'static str> {
    columns.iter().map(|column| column.heading).collect()
}

fn cells(columns: &[Column], item: &Value) -> table::Row {
    let cell = |column: &Column| match column.cell {
        Cell::Field(key) => plain(&item[key]),
        Cell::Time(key) => item[key].as_i64().map(time::local_millis).unwrap_or_default(),
        Cell::Computed(cell) => cell(item),
    };
    columns.iter().map(cell).collect()
}
