//! The data directory, the database and the keychain.

mod audit;
mod claims;
mod data_dir;
mod database;
mod flows;
mod keychain;
mod keys;
pub mod logins;
mod pairings;
mod permissions;
pub mod private;
mod removals;
mod scriptcats;
mod settings;
mod vault;

pub use data_dir::DataDir;
pub use database::{Store, StoreError};
pub use flows::Flows;
pub use keys::{KeyError, Keys};
pub use pairings::PairedBrowser;
pub use scriptcats::{LEGACY_SCRIPTCAT, PairedScriptCat};
pub use vault::Note;
