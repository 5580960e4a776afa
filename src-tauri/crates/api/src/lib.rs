//! The catalogue: every operation's name, arguments, result, risk and description, declared once. No I/O.

/// Shows enums of unit variants by the names that they have in JSON.
macro_rules! display_as_serialized {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )+};
}

mod arguments;
mod call;
pub mod catalogue;
mod error;
mod need;
mod operation;
pub mod ops;
mod schema;
pub mod state;
pub mod text;

pub use call::{Call, Caller, Image, Interface, MAX_RESULT_BYTES, Progress, Reply};
pub use error::{Code, Error, Result};
pub use need::{DataKind, FrameUse, Gate, Location, Need};
pub use operation::{Common, Effect, Entry, Operation, Request, Scope, Spec, ToolSet};
pub use schema::{Kind, Schema};

/// The version of sctl, shared by its programs and its extension.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Chrome's number for a tab.
pub type TabId = u32;
/// Chrome's number for a window.
pub type WindowId = u32;
/// Milliseconds since the Unix epoch.
pub type Millis = i64;
