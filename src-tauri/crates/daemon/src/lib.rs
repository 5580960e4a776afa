//! The listener and the one pipeline. It knows no GUI: it asks through [`Person`], and is steered through [`Console`].

mod browsers;
mod claims;
mod clock;
mod console;
mod control;
mod endpoints;
mod extension;
mod handlers;
mod hub;
mod listener;
mod logging;
mod online;
mod pairing;
mod pipeline;
mod presence;
mod refs;
mod screen;
mod scriptcat;
mod security;
mod settings;
mod start;
mod trust;
mod undo;
mod vault;

pub use console::Console;
pub use logging::init_logging;
pub use start::{Config, Daemon, StartError};
pub use trust::Person;
