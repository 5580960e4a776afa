//! The listener and the one pipeline.
