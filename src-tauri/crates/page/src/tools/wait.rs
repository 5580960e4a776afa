//! `page_wait`.

use std::time::Duration;

use sctl_api::{
    FrameUse,
    ops::page::{Condition, LoadState, PageWait},
    text,
};
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::{
    action::Attempts,
    aftermath::{self, Loaded},
};
use crate::{Done, fault::Result, read, turn::Turn, vault};

const QUIET: Duration = Duration::from_millis(500);

pub async fn run(turn: &Turn, arguments: &PageWait) -> Result<Done> {
    let title = match arguments.condition()? {
        Condition::Load(state) => {
            turn.main().await?;
            aftermath::navigation_ended(turn, None).await;
            load(turn, state).await?.title
        }
        Condition::Url(part) => url(turn, part).await?,
        condition => content(turn, condition).await?,
    };
    let (result, location) = aftermath::describe(turn, title).await;
    turn.done(&result, location)
}

pub async fn load(turn: &Turn, state: LoadState) -> Result<Loaded> {
    if state != LoadState::NetworkIdle {
        return aftermath::load(turn, state).await;
    }
    let tab = &turn.tab;
    let began = Instant::now();
    aftermath::load(turn, state).await?;
    turn.waiting("the page has not reached the load state networkidle");
    loop {
        let event = tab.next_event();
        let quiet_at = {
            let state = tab.state.lock();
            let busy = !state.seen.requests.is_empty();
            (if busy { Instant::now() } else { state.seen.last_request.unwrap_or(began).max(began) }) + QUIET
        };
        if quiet_at <= Instant::now() {
            return aftermath::load(turn, state).await;
        }
        drop(timeout_at(quiet_at, event).await);
    }
}

async fn url(turn: &Turn, part: &str) -> Result<String> {
    loop {
        let main = turn.main().await?;
        let url = main.location().url;
        if turn.tab.redact(&url).contains(part) {
            return main.call("title", json!([])).await;
        }
        turn.waiting(format!("the url does not contain \"{}\"", text::label(part, 100)));
        turn.tab.until(|state| (state.page().url != url).then_some(())).await;
    }
}

async fn content(turn: &Turn, condition: Condition<'_>) -> Result<String> {
    let mut attempts = Attempts::default();
    loop {
        let main = turn.main().await?;
        // Text that is not found may lie in a closed shadow root.
        if matches!(condition, Condition::Gone(_))
            || (matches!(condition, Condition::Text(_)) && attempts.patience() > 0)
        {
            read::reveal(&main).await?;
        }
        let attempt = match condition {
            Condition::Text(_) | Condition::Gone(_) if turn.tab.caution().redactor.is_some() => {
                vault::match_text(&main, condition, attempts.patience()).await?
            }
            _ => main.call("waitFor", json!([condition, attempts.patience()])).await?,
        };
        turn.allow(&main, FrameUse::See)?;
        if let Some(Loaded { title, .. }) = attempts.note(turn, attempt)? {
            return Ok(title);
        }
    }
}
