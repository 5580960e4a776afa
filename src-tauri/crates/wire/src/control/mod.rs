//! The control channel, by which the command line and the MCP server reach the daemon.

mod agent;
mod client;
mod handshake;
mod messages;

pub use agent::Agent;
pub use client::Client;
pub use handshake::{ConnectError, Visitor, admit};
pub use messages::{CurrentTab, FromDaemon, ToDaemon};

pub const PATH: &str = "/control";
