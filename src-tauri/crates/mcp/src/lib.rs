//! The MCP server, and the sctl-mcp sidecar.
