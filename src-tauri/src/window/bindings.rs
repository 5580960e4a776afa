//! Keeps the window's TypeScript types equal to the Rust declarations.

use std::{collections::BTreeMap, env, fs};

use sctl_api::state::{AuditFacets, AuditQuery, AuditRow, ExportFormat, ImportPreview, Login, LoginDraft};
use sctl_clients::{Check, ClientStatus};
use ts_rs::{Config, TS, TypeVisitor};

use super::session::Update;
use crate::action::Action;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/src/bindings.ts");
const COMMAND: &str = "SCTL_UPDATE_BINDINGS=1 cargo test --workspace --bin sctl-app";

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new().with_large_int("number");
        if T::output_path().is_some() && self.0.insert(T::ident(&config), T::decl(&config)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_windows_types_are_current() {
    let mut found = Declarations::default();
    found.visit::<Update>();
    found.visit::<Action>();
    found.visit::<AuditRow>();
    found.visit::<AuditQuery>();
    found.visit::<AuditFacets>();
    found.visit::<ExportFormat>();
    found.visit::<ClientStatus>();
    found.visit::<Check>();
    found.visit::<sctl_api::ops::endpoint::EndpointUrls>();
    found.visit::<sctl_api::ops::flow::SavedFlow>();
    found.visit::<sctl_api::ops::flow::RecentStep>();
    found.visit::<sctl_api::ops::flow::FlowsSave>();
    found.visit::<Login>();
    found.visit::<LoginDraft>();
    found.visit::<ImportPreview>();
    let mut expected = format!("// Generated from the Rust declarations by `{COMMAND}`.\n");
    expected.extend(found.0.values().map(|declaration| format!("\nexport {declaration}\n").replace(" \n", "\n")));

    if env::var_os("SCTL_UPDATE_BINDINGS").is_some() {
        fs::write(FILE, &expected).unwrap();
    }
    let committed = fs::read_to_string(FILE).unwrap();
    assert!(committed.lines().eq(expected.lines()), "ui/src/bindings.ts is out of date: run `{COMMAND}`");
}
