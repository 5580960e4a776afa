//! A file for each noun.

mod audit;
mod browsers;
mod clients;
mod connect;
mod doctor;
mod on_tab;
mod page;
mod program;
mod rules;
mod serve;
mod status;
mod tabs;
mod windows;

use clap::Subcommand;
use sctl_mcp::{GlobalFlags, McpFlags};

use crate::{failure::Outcome, output::Format, session::Session};

#[derive(Subcommand)]
pub enum Command {
    /// Run the daemon without a desktop, until stopped
    Serve(serve::Serve),
    /// Serve MCP on stdio, for an AI client
    Mcp(McpFlags),
    /// Pair a browser
    Connect(connect::Connect),
    /// Show the state of the daemon and its browsers
    Status,
    /// Check every link from AI client to browser, and say how to mend a broken one
    Doctor,
    /// List and forget paired browsers, and write the extension to load into one
    Browsers(browsers::Browsers),
    /// Add sctl to AI clients, or remove it
    Clients(clients::Clients),
    /// List, open, close and activate tabs
    Tabs(tabs::Tabs),
    /// List windows
    Windows(windows::Windows),
    /// Read a page and act on it
    Page(page::Page),
    /// List rules and grants, and limit what agents may do on a site
    Rules(rules::Rules),
    /// Stop all agents until you resume them
    Pause,
    /// Resume agents (where a person can be asked, only the app and the extension's popup can)
    Resume,
    /// Show the audit log
    Audit(audit::Audit),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Show the version
    Version,
}

impl Command {
    pub fn run(self, global: &GlobalFlags, format: Format) -> Outcome {
        let session = || Session::new(global, format);
        match self {
            Self::Serve(serve) => serve.run(global),
            Self::Mcp(flags) => Ok(sctl_mcp::run(global, flags)?),
            Self::Connect(connect) => connect.run(&session()?),
            Self::Status => status::run(&session()?),
            Self::Doctor => doctor::run(&session()?),
            Self::Browsers(browsers) => browsers.run(&session()?),
            Self::Clients(clients) => clients.run(&session()?),
            Self::Tabs(tabs) => tabs.run(&session()?),
            Self::Windows(windows) => windows.run(&session()?),
            Self::Page(page) => page.run(&session()?),
            Self::Rules(rules) => rules.run(&session()?),
            Self::Pause => rules::pause(&session()?),
            Self::Resume => rules::resume(&session()?),
            Self::Audit(audit) => audit.run(&session()?),
            Self::Completions { shell } => program::completions(shell),
            Self::Version => program::version(format),
        }
    }
}
