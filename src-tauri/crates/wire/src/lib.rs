//! Handshakes, framing and the control client. `docs/protocol.md` describes the frames.

mod address;
mod code;
pub mod control;
mod memory;
pub mod peer;
pub mod process;
mod secret;
pub mod socket;

pub use address::ListenAddress;
pub use code::PairingCode;
pub use memory::release_large_blocks;
pub use secret::{Key, is_same_secret, random_hex};
