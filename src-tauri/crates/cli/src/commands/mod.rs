//! A file for each noun.

mod audit;
mod browsers;
mod cdp;
mod claims;
mod clients;
mod connect;
mod data;
mod debug;
mod doctor;
mod flows;
mod mcp;
mod on_tab;
mod page;
mod program;
pub mod replay;
mod rules;
mod scriptcats;
mod scripts;
mod serve;
mod status;
mod stop;
mod vault;

use clap::Subcommand;
use data::Noun;
use sctl_mcp::GlobalFlags;

use crate::{
    failure::{Failure, Outcome},
    output::Format,
    session::Session,
};

// Deferred, so that a run builds the parser of its own noun only.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run the daemon without a desktop, until stopped
    Serve(serve::Serve),
    /// Serve MCP, for an AI client
    Mcp(mcp::Mcp),
    /// Pair a browser or ScriptCat
    Connect(connect::Connect),
    /// Show the state of the daemon and its browsers
    Status,
    /// Stop the daemon, unless it is busy
    Stop,
    /// Restart the daemon as the build that is installed now, unless it is busy
    Upgrade,
    /// Check every link from AI client to browser, and say how to mend a broken one
    Doctor,
    /// List and forget paired browsers, and write the extension to load into one
    Browsers(browsers::Browsers),
    /// Add sctl to AI clients, or remove it
    Clients(clients::Clients),
    /// List, open, close and arrange tabs
    Tabs(Noun<data::tabs::Verb>),
    /// List, open, close and arrange windows
    Windows(Noun<data::windows::Verb>),
    /// List and edit tab groups
    Groups(Noun<data::groups::Verb>),
    /// List and edit the reading list
    ReadingList(Noun<data::reading_list::Verb>),
    /// List, search and edit bookmarks
    Bookmarks(Noun<data::bookmarks::Verb>),
    /// Search and delete history
    History(Noun<data::history::Verb>),
    /// Clear browsing data
    BrowsingData(Noun<data::browsing_data::Verb>),
    /// List and restore closed tabs and windows
    Recent(Noun<data::recent::Verb>),
    /// List, start and manage downloads
    Downloads(Noun<data::downloads::Verb>),
    /// List, set and delete cookies
    Cookies(Noun<data::cookies::Verb>),
    /// List, turn on and off, and uninstall extensions
    Extensions(Noun<data::extensions::Verb>),
    /// Read a page and act on it
    Page(page::Page),
    /// Read a tab's console and requests
    Debug(debug::Debug),
    /// Send raw DevTools Protocol commands, or let a Playwright or Puppeteer script in
    Cdp(cdp::Cdp),
    /// List which agent holds which tab
    Claims,
    /// Let other agents use a tab that you hold
    Release(claims::Release),
    /// List and forget paired ScriptCats
    Scriptcats(scriptcats::ScriptCats),
    #[command(flatten)]
    Userscripts(scripts::Command),
    /// Check flow files, without opening a browser
    Compile(replay::Compile),
    /// Replay flows, with no daemon, client or model
    Run(replay::Run),
    /// Save an agent's recent steps as a flow, and list, export and delete saved flows
    Flows(flows::Flows),
    /// List rules and grants, and limit what agents may do on a site
    Rules(rules::Rules),
    /// Fill in a secret for a credential broker, which writes one JSON request to stdin
    Vault(vault::Vault),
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
        if format == Format::Source && !matches!(&self, Self::Userscripts(command) if command.prints_source()) {
            return Err(Failure::local("-o source is only for `sctl get <uuid>`; the formats here are: table, json"));
        }
        match self {
            Self::Serve(serve) => serve.run(global),
            Self::Mcp(mcp) => mcp.run(global),
            Self::Connect(connect) => connect.run(&session()?),
            Self::Status => status::run(&session()?),
            Self::Stop => stop::stop(&session()?),
            Self::Upgrade => stop::upgrade(&session()?),
            Self::Doctor => doctor::run(&session()?),
            Self::Browsers(browsers) => browsers.run(&session()?),
            Self::Clients(clients) => clients.run(&session()?),
            Self::Tabs(noun) => noun.run(&session()?),
            Self::Windows(noun) => noun.run(&session()?),
            Self::Groups(noun) => noun.run(&session()?),
            Self::ReadingList(noun) => noun.run(&session()?),
            Self::Bookmarks(noun) => noun.run(&session()?),
            Self::History(noun) => noun.run(&session()?),
            Self::BrowsingData(noun) => noun.run(&session()?),
            Self::Recent(noun) => noun.run(&session()?),
            Self::Downloads(noun) => noun.run(&session()?),
            Self::Cookies(noun) => noun.run(&session()?),
            Self::Extensions(noun) => noun.run(&session()?),
            Self::Page(page) => page.run(&session()?),
            Self::Debug(debug) => debug.run(&session()?),
            Self::Cdp(cdp) => cdp.run(&session()?),
            Self::Claims => claims::list(&session()?),
            Self::Release(release) => release.run(&session()?),
            Self::Scriptcats(scriptcats) => scriptcats.run(&session()?),
            Self::Userscripts(command) => command.run(&session()?),
            Self::Compile(compile) => compile.run(global, format),
            Self::Run(run) => run.run(global, format),
            Self::Flows(flows) => flows.run(&session()?),
            Self::Rules(rules) => rules.run(&session()?),
            Self::Vault(vault) => vault.run(global),
            Self::Pause => rules::pause(&session()?),
            Self::Resume => rules::resume(&session()?),
            Self::Audit(audit) => audit.run(&session()?),
            Self::Completions { shell } => program::completions(shell),
            Self::Version => program::version(format),
        }
    }
}
