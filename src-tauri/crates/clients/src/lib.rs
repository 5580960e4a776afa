//! Finds AI clients, edits their MCP configuration, and diagnoses an installation.
