//! Calls to the ScriptCat extension, once its handshake is done. `docs/scriptcat.md` describes its habits.

mod frames;
mod header;
mod ledger;
mod peer;
mod turns;

pub use header::Header;
pub use ledger::Nature;
pub use peer::{Event, Greeting, Peer, Request, approval_time};
