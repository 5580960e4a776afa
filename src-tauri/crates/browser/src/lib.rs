//! Links to a browser, its tabs, windows and data, and the extension that makes the link.

pub mod bundle;
pub mod cdp;
pub mod data;
mod direct;
pub mod managed;
pub mod relay;
pub mod tabs;
pub mod targets;
