//! `page_navigate`.

use sctl_api::{
    Code, Error,
    ops::page::{LoadState, NavigateAction, Navigated, PageNavigate},
    text,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use super::{
    aftermath::{self, APPEARS_WITHIN, Loaded, STARTS_WITHIN},
    wait,
};
use crate::{
    Done,
    fault::{Fault, Result},
    tab::state::{Seen, State},
    turn::Turn,
};

/// An HTTP error with no body. The browser shows its own page, but the server did answer.
const BARE_STATUS: &str = "net::ERR_HTTP_RESPONSE_CODE_FAILURE";
/// A download, a 204, or a navigation that another one overtook.
const ABORTED: &str = "net::ERR_ABORTED";

pub async fn run(turn: &Turn, arguments: &PageNavigate) -> Result<Done> {
    if !turn.has_acted() {
        turn.context.gate.page(&turn.located().await?)?;
        match (&arguments.url, arguments.action) {
            (Some(url), _) => go(turn, url).await?,
            (None, NavigateAction::Reload) => traverse(turn, "Page.reload", json!({})).await?,
            (None, action) => traverse(turn, "Page.navigateToHistoryEntry", entry(turn, action).await?).await?,
        }
    }
    let Loaded { title, status } = arrive(turn, arguments.wait).await?;
    let answered = {
        let mut state = turn.tab.state.lock();
        state.expire_refs();
        state.seen.replaced && !state.seen.restored
    };
    let (action, location) = aftermath::describe(turn, title).await;
    turn.done(&Navigated { action, http_status: status.filter(|_| answered) }, location)
}

/// Loads a URL for a tool that goes on to read it.
pub async fn goto(turn: &Turn, url: &str) -> Result<()> {
    if !turn.has_acted() {
        go(turn, url).await?;
    }
    arrive(turn, LoadState::Load).await.map(drop)
}

async fn arrive(turn: &Turn, state: LoadState) -> Result<Loaded> {
    aftermath::navigation_ended(turn, None).await;
    let replaced = turn.tab.state.lock().seen.replaced;
    // A page that stays, as after a download, may be one that never finishes loading.
    if !replaced && state != LoadState::NetworkIdle {
        return Ok(Loaded { title: turn.any_main().await?.call("title", json!([])).await?, status: None });
    }
    let loaded = wait::load(turn, state).await?;
    let failure = turn.tab.state.lock().seen.failure.clone();
    match failure.as_deref() {
        None | Some(BARE_STATUS | ABORTED) => Ok(loaded),
        Some("") if loaded.status.is_some() => Ok(loaded),
        Some("") => Err(failed("the browser shows an error page").into()),
        Some(reason) => Err(failed(reason).into()),
    }
}

async fn go(turn: &Turn, url: &str) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Answer {
        loader_id: Option<String>,
        error_text: Option<String>,
        is_download: Option<bool>,
    }
    // The browser gets the URL as the guard has read it.
    let url =
        Url::parse(url).map_err(|cause| Error::invalid(format!("{} is not a URL: {cause}", text::label(url, 200))))?;
    if url.scheme() == "about" {
        return blank(turn, &url).await;
    }
    let answer: Answer = start(turn, "Page.navigate", json!({"url": url.as_str()})).await?;
    let tab = &turn.tab;
    let before = {
        let state = tab.state.lock();
        state.document(&state.main)
    };
    let committed = tab.until(|state| {
        let ours = state.frames.get(&state.main).is_some_and(|main| Some(&main.loader) == answer.loader_id.as_ref());
        let within = answer.loader_id.is_none() && state.seen.arrived;
        (ours || within || state.document(&state.main) != before).then_some(())
    });
    match answer.error_text.as_deref() {
        Some(ABORTED) if answer.is_download == Some(true) => aftermath::await_download(turn, APPEARS_WITHIN).await,
        Some(ABORTED) if url.scheme() == "data" => {
            let message = "the browser does not take a tab to a data: URL (net::ERR_ABORTED); use tabs_open";
            return Err(Code::NavigationFailed.error(message).into());
        }
        Some(ABORTED) if answer.is_download == Some(false) => {}
        // Older browsers do not say which it is.
        Some(ABORTED) => aftermath::await_download(turn, STARTS_WITHIN).await,
        None | Some("" | BARE_STATUS) => committed.await,
        Some(reason) => {
            // The next call should find the error page in place.
            drop(timeout(STARTS_WITHIN, committed).await);
            return Err(failed(reason).into());
        }
    }
    Ok(())
}

/// A blank page has the origin of whoever asks for it, which must never be our extension. So the page asks.
async fn blank(turn: &Turn, url: &Url) -> Result<()> {
    let main = turn.any_main().await?;
    let assign = format!("function(){{location.assign({})}}", json!(url.as_str()));
    traverse(turn, "Runtime.callFunctionOn", json!({"objectId": main.world.agent, "functionDeclaration": assign})).await
}

async fn traverse(turn: &Turn, method: &str, params: Value) -> Result<()> {
    start::<Value>(turn, method, params).await?;
    let arrived = |state: &State| state.seen.arrived.then_some(());
    turn.tab.until(|state| arrived(state).or(state.seen.stopped.then_some(()))).await;
    // A page from the back/forward cache reports its stop before it is there.
    drop(timeout(STARTS_WITHIN, turn.tab.until(arrived)).await);
    Ok(())
}

async fn start<T: serde::de::DeserializeOwned>(turn: &Turn, method: &str, params: Value) -> Result<T> {
    turn.tab.state.lock().seen = Seen::default();
    turn.progress.lock().acted = true;
    turn.waiting("the page that the tab is going to has not answered");
    let answer = turn.tab.send(None, method, params).await;
    if matches!(answer, Err(Fault::Gone)) {
        // The browser refuses these in the middle of a swap of documents, without running them.
        turn.progress.lock().acted = false;
    }
    answer
}

async fn entry(turn: &Turn, action: NavigateAction) -> Result<Value> {
    let history: Value = turn.tab.send(None, "Page.getNavigationHistory", json!({})).await?;
    let (step, side) = if action == NavigateAction::Back { (-1, "before") } else { (1, "after") };
    let index = history["currentIndex"].as_u64().and_then(|index| index.checked_add_signed(step));
    let entry = index.and_then(|index| history["entries"].get(index as usize));
    let entry = entry.ok_or_else(|| Code::NotFound.error(format!("the tab's history has no page {side} this one")))?;
    Ok(json!({"entryId": entry["id"]}))
}

fn failed(reason: &str) -> Error {
    Code::NavigationFailed.error(format!("the page could not be loaded: {reason}; check the URL and the connection"))
}
