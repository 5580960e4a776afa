use sctl_api::state::{BrowserInfo, Choices, ClientView, KeyStorage, Overview, Policy, Prompt, WorkedTab};

use super::*;
use crate::status::Status;

fn state(change: impl FnOnce(&mut Overview)) -> AppState {
    let mut overview = Overview {
        version: "1.0.0".into(),
        listen_address: "127.0.0.1:1".into(),
        data_dir: "/data".into(),
        extension_dir: "/data/browser-extension".into(),
        key_storage: KeyStorage::Keychain,
        policy: Policy::Guarded,
        paused: false,
        working: false,
        retention_days: 90,
        browsers: vec![browser("work", true, 0)],
        scriptcats: vec![],
        clients: vec![],
        prompts: vec![],
        pairing: None,
        marked_tabs: vec![],
        rules: vec![],
        grants: vec![],
        watch_mode: false,
    };
    change(&mut overview);
    AppState::new(overview, false)
}

fn browser(name: &str, online: bool, tabs: u32) -> BrowserView {
    let info = BrowserInfo {
        managed: None,
        id: name.into(),
        name: name.into(),
        online,
        product: None,
        product_version: None,
        extension_version: None,
        connected_at: None,
    };
    let tab = |tab_id| WorkedTab { tab_id, client: "zed".into(), title: String::new(), site: None };
    BrowserView { info, policy: Policy::Guarded, tabs: (0..tabs).map(tab).collect(), held: vec![], endpoint: None }
}

fn prompt(title: &str) -> Prompt {
    Prompt {
        id: 1,
        title: title.into(),
        body: String::new(),
        quoted: vec![],
        choices: Choices::Site,
        uninstall: None,
        expires_at: 0,
    }
}

fn lines(state: &AppState) -> Vec<String> {
    let line = |item| match item {
        Item::Heading(label) => format!("# {label}"),
        Item::Command(label, _) => label,
        Item::Tick { label, ticked, .. } => format!("{label}: {ticked}"),
        Item::Separator => "-".into(),
    };
    items(state).into_iter().map(line).collect()
}

#[test]
fn the_most_pressing_state_picks_the_icon() {
    let cases = [
        // paused, asking, online, working
        ((false, false, true, false), Status::Idle),
        ((false, false, true, true), Status::Working),
        ((false, false, false, true), Status::NoBrowser),
        ((false, true, true, true), Status::Waiting),
        ((true, true, false, true), Status::Paused),
    ];
    for ((paused, asking, online, working), expected) in cases {
        let state = state(|overview| {
            (overview.paused, overview.working, overview.browsers[0].info.online) = (paused, working, online);
            overview.prompts.extend(asking.then(|| prompt("Allow?")));
        });
        assert_eq!(state.status, expected);
    }
}

#[test]
fn a_busy_menu_lists_requests_browsers_and_clients() {
    let busy = state(|overview| {
        overview.prompts.push(prompt("Let zed use a.test?"));
        overview.browsers.extend([browser("home", false, 0), browser("lab", true, 2)]);
        overview.clients.push(ClientView { label: "zed".into(), since: 0 });
    });
    let expected = "Pause agents|-|# Waiting for you|Let zed use a.test?|-|# Browsers|work: connected|home: offline|\
        lab: 2 tabs in use|-|# Connected clients|zed|-|Pair a browser…|Open sctl|Start at login: false|-|Quit";
    assert_eq!(lines(&busy).join("|"), expected);
}

#[test]
fn an_empty_menu_says_what_is_missing() {
    let empty = lines(&state(|overview| overview.browsers.clear()));
    assert_eq!(empty[1..5], ["-", "# No browser is paired", "-", "# No client is connected"]);
}

#[test]
fn the_first_item_undoes_a_pause() {
    let paused = items(&state(|overview| overview.paused = true));
    assert_eq!(paused[0], Item::Command("Resume agents".into(), Action::SetPaused { paused: false }));
}

#[test]
fn work_alone_does_not_rebuild_the_menu() {
    assert_eq!(items(&state(|overview| overview.working = true)), items(&state(|_| {})));
}

#[test]
fn hostile_names_and_long_lists_are_cut() {
    let label = format!("a\nQuit\u{202e}{}", "x".repeat(500));
    let crowded = lines(&state(|overview| overview.clients = vec![ClientView { label, since: 0 }; 30]));
    assert!(crowded.contains(&format!("a\\nQuit\\u{{202e}}{}…", "x".repeat(25))));
    assert!(crowded.contains(&"25 more…".to_owned()));
}
