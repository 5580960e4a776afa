//! Handshakes, framing and the control client. `docs/protocol.md` describes the frames.

mod address;
mod code;
pub mod control;
pub mod peer;
mod secret;
pub mod socket;

pub use address::ListenAddress;
pub use code::PairingCode;
pub use secret::{Key, random_hex};
