//! The daemon's state, as the app's windows, the extension and the command line show it.

mod audit;
mod claim;
mod endpoint;
mod logins;
mod marks;
mod overview;
mod permissions;
mod prompt;
mod scriptcat;

pub use audit::{AuditFacets, AuditQuery, AuditRow, ExportFormat};
pub use claim::{Claim, Owner};
pub use endpoint::{EndpointActivity, EndpointScript, EndpointTab, EndpointView};
pub use logins::{ImportPreview, ImportRow, Login, LoginDraft};
pub use marks::{MarkedTab, Marker, MarkerKind};
pub use overview::{BrowserInfo, BrowserView, ClientView, HeldTab, KeyStorage, Offer, Overview, Pairing, WorkedTab};
pub use permissions::{Grant, Policy, Privilege, Rule, RuleKind};
pub use prompt::{Answer, Choices, Prompt};
pub use scriptcat::{ScriptCatInfo, ScriptCatView};
