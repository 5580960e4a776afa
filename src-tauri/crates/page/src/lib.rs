//! The page engine.
