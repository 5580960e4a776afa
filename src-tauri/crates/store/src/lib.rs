//! The data directory, the database and the keychain.
