//! Flows: their files, binding by label, running steps, making them from what an agent did, and reports.
//!
//! It reaches a browser only through [`sctl_api::Caller`], and does no other I/O.

pub mod file;
mod label;
pub mod outline;
pub mod record;
pub mod report;
pub mod run;
pub mod steps;
#[cfg(test)]
mod tests;
pub mod vars;

pub use file::Flow;
pub use label::fold;

/// The JSON Schema of a flow file.
pub const SCHEMA: &str = include_str!("../flow.schema.json");
