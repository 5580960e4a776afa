//! What the browser does after an action: navigations, new tabs and downloads.

use std::time::Duration;

use sctl_api::{
    Location,
    ops::page::{ActionResult, Download, LoadState},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::action::Outcome;
use crate::{
    Done,
    fault::{Fault, Fleeting, Result},
    frame::Frame,
    read,
    tab::state::{Navigation, Seen, Stage, State},
    turn::Turn,
};

/// A navigation that a page asks for starts within this, or has been called off.
pub const STARTS_WITHIN: Duration = Duration::from_millis(250);
/// For a new tab, a download, or a frame's new document.
pub const APPEARS_WITHIN: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
pub struct Loaded {
    pub title: String,
    pub status: Option<u16>,
}

/// Ends a call whose result is the plain [`ActionResult`].
pub async fn report(turn: &Turn, acted: Option<(&Frame, &Outcome)>) -> Result<Done> {
    let (result, location) = settle(turn, acted).await?;
    turn.done(&result, location)
}

/// Waits for what the browser has been asked to do, and describes the page afterwards.
pub async fn settle(turn: &Turn, acted: Option<(&Frame, &Outcome)>) -> Result<(ActionResult, Location)> {
    if let Some((frame, _)) = acted.filter(|(frame, _)| !frame.is_main()) {
        drop(timeout(APPEARS_WITHIN, navigation_ended(turn, Some(&frame.id))).await);
    }
    navigation_ended(turn, None).await;
    let told = acted.filter(|(frame, _)| frame.is_main() && frame.is_current());
    let title = match told.and_then(|(_, outcome)| outcome.title.clone()) {
        Some(title) => title,
        None if turn.tab.state.lock().seen.navigated => load(turn, LoadState::DomContentLoaded).await?.title,
        None => turn.any_main().await?.call("title", json!([])).await?,
    };
    if acted.is_some_and(|(_, outcome)| outcome.download) {
        await_download(turn, APPEARS_WITHIN).await;
    } else if matches!(
        turn.tab.state.lock().seen,
        Seen { stopped: true, arrived: false, .. } | Seen { failure: Some(_), arrived: false, .. }
    ) {
        // A navigation that turns into a download stops first, or its request fails.
        await_download(turn, STARTS_WITHIN).await;
    }
    let (mut result, location) = describe(turn, title).await;
    if let Some((frame, outcome)) = acted.filter(|(frame, _)| turn.shows(frame)) {
        result.invalid.clone_from(&outcome.invalid);
        result.changes =
            read::changes(&outcome.stretches.iter().map(|facts| (frame, facts.as_str())).collect::<Vec<_>>());
    }
    Ok((result, location))
}

/// The page as it is now, with the tab and the download that the call has opened.
pub async fn describe(turn: &Turn, title: String) -> (ActionResult, Location) {
    let tab = &turn.tab;
    let mut download = None;
    if turn.has_acted() {
        let opened = tab.until(|state| (!state.seen.opening_window || state.seen.opened.is_some()).then_some(()));
        drop(timeout(APPEARS_WITHIN, opened).await);
        download = own_download(turn).await;
    }
    let mut state = tab.state.lock();
    let location = state.page();
    let retitled = state.title != title;
    state.title.clone_from(&title);
    let new_tab_id = state.seen.opened.filter(|_| state.seen.opening_window);
    let navigated = state.seen.navigated;
    drop(state);
    if retitled {
        (tab.options.on_change)();
    }
    let url = location.url.clone();
    (
        ActionResult { tab_id: tab.id, url, title, navigated, new_tab_id, download, invalid: None, changes: None },
        location,
    )
}

/// Waits until the main document has reached `state`, following the page if it moves on meanwhile.
pub async fn load(turn: &Turn, state: LoadState) -> Result<Loaded> {
    let event = if state == LoadState::DomContentLoaded { "domcontentloaded" } else { "load" };
    loop {
        turn.waiting(format!("the page has not reached the load state {event}"));
        // A flow's next step needs the agent anyway, and it is installed while the page loads.
        if !turn.context.manner.in_flow
            && let Some(loaded) = watch_load(turn, state).await?
        {
            return Ok(loaded);
        }
        let main = turn.any_main().await?;
        let loaded = main.call("loaded", json!([event])).await.unless_gone()?;
        navigation_ended(turn, None).await;
        match loaded {
            Some(loaded) if main.is_current() => return Ok(loaded),
            None if main.is_current() => return Err(Fault::Gone),
            _ => {}
        }
    }
}

/// The quick way, for a document whose commit was seen: the browser's events tell the state, and no agent is needed.
async fn watch_load(turn: &Turn, wanted: LoadState) -> Result<Option<Loaded>> {
    // A page that tampers with this misreports only itself, or fails and is asked through the agent.
    const ASK: &str = "({title:document.title,status:/^(http|chrome-error)/.test(location.protocol)\
                       &&performance.getEntriesByType('navigation')[0].responseStatus||undefined})";
    let tab = &turn.tab;
    let reached = tab.until(|state| match state.seen.stage {
        Stage::Unknown => Some(None),
        Stage::Committed => None,
        Stage::Parsed if wanted != LoadState::DomContentLoaded => None,
        Stage::Parsed | Stage::Loaded => Some(state.document(&state.main)),
    });
    let Some(document) = reached.await else { return Ok(None) };
    let asked = tab.send::<Value>(None, "Runtime.evaluate", json!({"expression": ASK, "returnByValue": true}));
    let loaded = asked.await.ok().and_then(|answer| Loaded::deserialize(&answer["result"]["value"]).ok());
    let state = tab.state.lock();
    Ok(loaded
        .filter(|_| state.document(&state.main) == Some(document) && state.navigation(&state.main) == Navigation::None))
}

/// Waits until a frame, by default the main one, is not navigating.
pub async fn navigation_ended(turn: &Turn, frame: Option<&str>) {
    let tab = &turn.tab;
    let stage = |state: &State| state.navigation(frame.unwrap_or(&state.main));
    let started = tab.until(|state| (stage(state) != Navigation::Requested).then_some(()));
    if timeout(STARTS_WITHIN, started).await.is_err() {
        let mut state = tab.state.lock();
        let id = frame.unwrap_or(&state.main).to_owned();
        state.advance(&id, Navigation::None);
    }
    if stage(&tab.state.lock()) == Navigation::Started {
        turn.waiting("the page that the tab is going to has not answered");
        tab.until(|state| (stage(state) != Navigation::Started).then_some(())).await;
    }
}

pub async fn await_download(turn: &Turn, limit: Duration) {
    drop(timeout(limit, turn.tab.until(|state| state.seen.downloading.as_ref().map(drop))).await);
}

/// The browser reports everyone's downloads, and only one that this tab announced is the caller's to know of.
async fn own_download(turn: &Turn) -> Option<Download> {
    let (url, name) = turn.tab.state.lock().seen.downloading.clone()?;
    let find = |state: &State| {
        let named = |download: &Download| !name.is_empty() && download.filename.ends_with(&name);
        let mut downloads = state.seen.downloads.iter();
        downloads.find(|(from, download)| *from == url || named(download)).map(|(_, download)| download.clone())
    };
    let placed = turn.tab.until(|state| find(state).filter(|download| !download.filename.is_empty()));
    match timeout(APPEARS_WITHIN, placed).await {
        Ok(download) => Some(download),
        Err(_) => find(&turn.tab.state.lock()).map(|download| Download { filename: name.clone(), ..download }),
    }
}
