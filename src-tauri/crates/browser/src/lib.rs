//! Links to a browser, and its tabs and windows.

pub mod cdp;
