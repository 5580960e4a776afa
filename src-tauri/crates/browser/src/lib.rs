//! Links to a browser, its tabs and windows, and the extension that makes the link.

pub mod bundle;
pub mod cdp;
pub mod relay;
pub mod tabs;
