//! The tray's menu as plain data.

use sctl_api::{
    state::{BrowserView, MarkedTab, ScriptCatView},
    text,
};

use crate::{action::Action, app::AppState, window::Page};

const NAME_LIMIT: usize = 32;
const QUESTION_LIMIT: usize = 64;
/// Longer lists end in a count, so that Quit stays on screen.
const LIST_LIMIT: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Heading(String),
    Command(String, Action),
    Tick { label: String, ticked: bool, action: Action },
    Separator,
}

/// The menu leaves out whether an agent is working: that changes so often that an open menu would keep closing.
pub fn items(AppState { overview, start_at_login, .. }: &AppState) -> Vec<Item> {
    let show = |page| Action::ShowWindow { page };
    let switch = if overview.paused { "Resume agents" } else { "Pause agents" };
    let mut items = vec![Item::Command(switch.into(), Action::SetPaused { paused: !overview.paused })];

    let questions = overview.prompts.iter().map(|prompt| text::label(&prompt.title, QUESTION_LIMIT));
    let clients = overview.clients.iter().map(|client| text::label(&client.label, NAME_LIMIT));
    if !overview.prompts.is_empty() {
        items.extend(section("Waiting for you", questions.collect(), &Action::ShowPrompt));
    }
    let stuck: Vec<_> = overview.marked_tabs.iter().filter(|tab| tab.needs_recovery).map(stuck_tab).collect();
    if !stuck.is_empty() {
        items.extend(section("Sign-in tabs to close", stuck, &show(Some(Page::Browsers))));
    }
    let heading = if overview.browsers.is_empty() { "No browser is paired" } else { "Browsers" };
    items.extend(section(heading, overview.browsers.iter().map(browser).collect(), &show(Some(Page::Browsers))));
    if !overview.scriptcats.is_empty() {
        let scriptcats = overview.scriptcats.iter().map(scriptcat).collect();
        items.extend(section("ScriptCat", scriptcats, &show(Some(Page::Browsers))));
    }
    let heading = if overview.clients.is_empty() { "No client is connected" } else { "Connected clients" };
    items.extend(section(heading, clients.collect(), &show(Some(Page::Clients))));
    let endpoints: Vec<_> = overview.browsers.iter().flat_map(endpoint).collect();
    if !endpoints.is_empty() {
        items.extend([Item::Separator, Item::Heading("CDP endpoints".into())].into_iter().chain(endpoints));
    }

    items.extend([
        Item::Separator,
        Item::Command("Pair a browser…".into(), show(Some(Page::Pair))),
        Item::Command("Open sctl".into(), show(None)),
        Item::Tick {
            label: "Start at login".into(),
            ticked: *start_at_login,
            action: Action::SetStartAtLogin { enabled: !start_at_login },
        },
        Item::Separator,
        Item::Command("Quit".into(), Action::Quit),
    ]);
    items
}

fn section(heading: &str, mut lines: Vec<String>, action: &Action) -> Vec<Item> {
    if lines.len() > LIST_LIMIT + 1 {
        let more = lines.drain(LIST_LIMIT..).count();
        lines.push(format!("{more} more…"));
    }
    let lines = lines.into_iter().map(|line| Item::Command(line, action.clone()));
    [Item::Separator, Item::Heading(heading.into())].into_iter().chain(lines).collect()
}

fn stuck_tab(tab: &MarkedTab) -> String {
    let site = text::label(
        tab.marker.origins.first().map_or("", |origin| origin.trim_start_matches("https://")),
        QUESTION_LIMIT,
    );
    format!("{site}: {}", if tab.blocks_all() { "blocks all agents" } else { "shut to agents" })
}

fn browser(browser: &BrowserView) -> String {
    let state = match (browser.info.online, browser.tabs.len()) {
        (false, _) => "offline".into(),
        (true, 0) => "connected".into(),
        (true, 1) => "1 tab in use".into(),
        (true, tabs) => format!("{tabs} tabs in use"),
    };
    format!("{}: {state}", text::label(&browser.info.name, NAME_LIMIT))
}

fn endpoint(BrowserView { info, endpoint, .. }: &BrowserView) -> Vec<Item> {
    let name = text::label(&info.name, NAME_LIMIT);
    let line = |state| Item::Command(format!("{name}: {state}"), Action::ShowWindow { page: Some(Page::Endpoints) });
    let disconnect = Action::DisconnectScript { browser_id: info.id.clone() };
    match endpoint.as_ref().map(|endpoint| endpoint.script.is_some()) {
        None => Vec::new(),
        Some(false) => vec![line("open for a script")],
        Some(true) => {
            vec![line("a script is connected"), Item::Command(format!("Disconnect the script from {name}"), disconnect)]
        }
    }
}

fn scriptcat(ScriptCatView { info, waiting, .. }: &ScriptCatView) -> String {
    let state = match (info.online, waiting.len()) {
        (false, _) => "offline".into(),
        (true, 0) => "connected".into(),
        (true, waiting) => format!("{waiting} waiting for you in its browser"),
    };
    format!("{}: {state}", info.name)
}

#[cfg(test)]
mod tests;
