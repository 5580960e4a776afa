//! Where each AI client keeps its user-wide MCP configuration.

use std::{env, fs, path::PathBuf};

use directories::BaseDirs;
use sctl_api::ToolSet;

use crate::format::Format;

pub const EVERYDAY: &[ToolSet] = &[ToolSet::Compact];
const CODING: &[ToolSet] = &[ToolSet::Compact, ToolSet::Debug];

pub struct Known {
    pub id: &'static str,
    pub name: &'static str,
    /// The client makes this folder when it first runs.
    pub folder: PathBuf,
    pub file: PathBuf,
    pub format: Format,
    pub default_tools: &'static [ToolSet],
}

impl Known {
    fn new(id: &'static str, name: &'static str, folder: PathBuf, file: &str, format: Format) -> Self {
        Self { id, name, file: folder.join(file), folder, format, default_tools: CODING }
    }
}

/// None without a home directory.
pub fn all() -> Option<Vec<Known>> {
    let base = BaseDirs::new()?;
    let (home, config) = (base.home_dir(), base.config_dir());
    // Zed and Devin keep to `~/.config` on macOS too.
    let dot_config = if cfg!(target_os = "macos") { home.join(".config") } else { config.into() };
    let moved = |variable: &str| env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);

    let claude = packaged_claude(&base).unwrap_or_else(|| config.join("Claude"));
    let claude_code = moved("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.into()).join(".claude.json");
    let codex = moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
    let zed = dot_config.join(if cfg!(windows) { "Zed" } else { "zed" });
    Some(vec![
        Known {
            default_tools: EVERYDAY,
            ..Known::new("claude-desktop", "Claude Desktop", claude, "claude_desktop_config.json", Format::STANDARD)
        },
        Known {
            file: claude_code,
            ..Known::new("claude-code", "Claude Code", home.join(".claude"), "", Format::STANDARD)
        },
        Known::new("cursor", "Cursor", home.join(".cursor"), "mcp.json", Format::STANDARD),
        Known::new("vscode", "VS Code", config.join("Code").join("User"), "mcp.json", Format::VS_CODE),
        Known::new("windsurf", "Windsurf", home.join(".codeium").join("windsurf"), "mcp_config.json", Format::STANDARD),
        Known::new("devin", "Devin Desktop", dot_config.join("devin"), "mcp_config.json", Format::STANDARD),
        Known::new("codex", "Codex CLI", codex, "config.toml", Format::Codex),
        Known::new("gemini", "Gemini CLI", home.join(".gemini"), "settings.json", Format::STANDARD),
        Known::new("zed", "Zed", zed, "settings.json", Format::ZED),
    ])
}

/// The MSIX build of Claude Desktop reads its own copy of the roaming folder.
fn packaged_claude(base: &BaseDirs) -> Option<PathBuf> {
    if !cfg!(windows) {
        return None;
    }
    fs::read_dir(base.data_local_dir().join("Packages"))
        .ok()?
        .flatten()
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache").join("Roaming").join("Claude"))
        .find(|folder| folder.is_dir())
}
