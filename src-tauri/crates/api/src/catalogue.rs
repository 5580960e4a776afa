//! Every operation, by name.

use std::sync::LazyLock;

use serde_json::Value;

use crate::{Entry, Error, Request, Result, ops, text};

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    [ops::browsers::entries(), ops::tabs::entries(), ops::page::entries(), ops::trust::entries()]
        .into_iter()
        .flatten()
        .collect()
});

pub fn entries() -> &'static [Entry] {
    &ENTRIES
}

pub fn find(name: &str) -> Option<&'static Entry> {
    entries().iter().find(|entry| entry.spec.name == name)
}

pub fn decode(name: &str, arguments: Value) -> Result<Request> {
    let unknown = || {
        let name = text::label(name, 60);
        Error::invalid(format!("sctl {} has no operation named {name}; list the tools to see them", crate::VERSION))
    };
    find(name).ok_or_else(unknown)?.decode(arguments)
}
