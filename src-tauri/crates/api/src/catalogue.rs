//! Every operation, by name.

use std::sync::LazyLock;

use serde_json::Value;

use crate::{Entry, Error, Request, Result, ops, text};

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    [
        ops::browsers::entries(),
        ops::tabs::entries(),
        ops::claims::entries(),
        ops::page::entries(),
        ops::flow::entries(),
        ops::data::entries(),
        ops::debug::entries(),
        ops::desk::entries(),
        ops::tasks::entries(),
        ops::trace::entries(),
        ops::confirm::entries(),
        ops::logins::entries(),
        ops::lifecycle::entries(),
        ops::endpoint::entries(),
        ops::scripts::entries(),
        ops::trust::entries(),
        ops::vault::entries(),
    ]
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_unique() {
        let names: HashSet<_> = entries().iter().map(|entry| entry.spec.name).collect();
        assert_eq!(names.len(), entries().len());
    }

    /// `tests/trust` tries every tool, and these, against rules and Pause. It learns of tools from the MCP server.
    #[test]
    fn the_trust_tests_know_every_operation_that_is_no_tool() {
        let table = include_str!("../../../../tests/trust/operations.mjs");
        for spec in entries().iter().map(|entry| entry.spec).filter(|spec| spec.set.is_none()) {
            assert!(table.contains(&format!("  {}: ", spec.name)), "{}", spec.name);
        }
    }
}
