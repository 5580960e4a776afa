//! The listener and the one pipeline. It knows no GUI: it asks through [`Person`], and is steered through [`Console`].

mod browsers;
mod claims;
mod clock;
mod console;
mod control;
mod desk;
mod endpoints;
mod extension;
mod flows;
mod handlers;
mod hub;
mod lifecycle;
mod listener;
mod logging;
mod logins;
mod online;
mod pairing;
mod pipeline;
mod presence;
mod refs;
mod screen;
mod scriptcat;
mod security;
mod settings;
mod standalone;
mod start;
mod trust;
mod undo;
mod vault;

pub use console::Console;
pub use lifecycle::Successor;
pub use logging::init_logging;
pub use sctl_browser::managed::Launch;
pub use standalone::{Core, Guest};
pub use start::{Config, Daemon, StartError};
pub use trust::Person;
