//! `cdp_send`, with the checks that need to know the tab. Those that need only the rules are the guard's.

use sctl_api::{Code, Error, FrameUse, Location, ops::debug::CdpSend};
use sctl_browser::cdp::LinkError::{self, Refused};
use serde_json::{Map, Value, json};
use url::Url;

use super::origin::location_of;
use crate::{
    Done,
    fault::{self, Fault, Result},
    tab::state::Navigation,
    turn::Turn,
    vault,
};

pub async fn send(turn: &Turn, command: &CdpSend, page: Location) -> Result<Done> {
    let (tab, gate) = (&turn.tab, &turn.context.gate);
    if turn.has_acted() {
        return Err(fault::detached("Chrome took it off while the command ran, which may have had its effect").into());
    }
    let mut params = command.params.clone();
    if let Some(url) = command.loads() {
        may_load(turn, url)?;
        let url = Url::parse(url).map_err(Error::internal)?;
        if url.scheme() == "about" && command.method == "Page.navigate" {
            let message = "Chrome would give that page the origin of the sctl Browser extension; use page_navigate";
            return Err(Code::Blocked.error(message).into());
        }
        // Spelled so that the browser reads it as the guard did.
        params["url"] = url.as_str().into();
    }
    if command.method == "Page.navigateToHistoryEntry" {
        let history: Value = tab.send(None, "Page.getNavigationHistory", json!({})).await?;
        let mut entries = history["entries"].as_array().into_iter().flatten();
        let wanted = params.get("entryId").and_then(Value::as_f64);
        if let Some(entry) = entries.find(|entry| entry["id"].as_f64() == wanted) {
            may_load(turn, entry["url"].as_str().unwrap_or_default())?;
        }
    }
    for location in within_reach(turn, &params) {
        unruled(turn, &location)?;
        // The grant covers every site, but neither files nor extensions.
        if !matches!(location.maker.as_ref().unwrap_or(&location.url).split_once(':'), Some(("http" | "https", _))) {
            let purpose = if location.url.starts_with("file:") { FrameUse::Script } else { FrameUse::See };
            gate.frame(&page, &location, purpose)?;
        }
    }

    turn.waiting(format!("Chrome has not answered {}", command.method));
    turn.progress.lock().acted = true;
    vault::note_command(tab, &command.method, &params);
    let answer = tab.link.send(tab.id, None, &command.method, params.into()).await;
    vault::note_script(tab);
    let mut result: Map<String, Value> = match answer {
        Ok(result) => serde_json::from_str(result.get()).map_err(unreadable)?,
        Err(error) => return Err(refusal(error)),
    };
    // Chrome holds a command back during a navigation, and runs it in whichever page comes of that.
    within_reach(turn, &Map::new()).iter().try_for_each(|location| unruled(turn, location))?;
    result.insert("tabId".into(), tab.id.into());
    turn.done(&result, page)
}

/// The tab's frames, which one command can pierce or picture; the page that it is on its way to; and the recorded
/// request that the command names.
fn within_reach(turn: &Turn, params: &Map<String, Value>) -> Vec<Location> {
    let state = turn.tab.state.lock();
    let recorder = turn.tab.recorder.lock();
    let mut locations: Vec<_> = state.frames.keys().map(|frame| recorder.origins.locate(&state, frame)).collect();
    if state.navigation(&state.main) != Navigation::None {
        locations.extend(recorder.origins.heading.as_ref().map(Location::at));
    }
    if let Some(exchange) = params.get("requestId").and_then(Value::as_str).and_then(|id| recorder.requests.find(id)) {
        locations.extend([location_of(&exchange.record.url), exchange.origin.page.clone()]);
        locations.extend(exchange.origin.frames.iter().cloned());
    }
    locations
}

fn may_load(turn: &Turn, url: &str) -> Result<(), Error> {
    unruled(turn, &Location::at(url))?;
    turn.context.gate.url(url)
}

fn unruled(turn: &Turn, location: &Location) -> Result<(), Error> {
    if turn.context.gate.has_rule(location) {
        return Err(Code::Blocked.error(
            "this command or a frame of this tab involves a site that the person has a rule for, and raw CDP reaches \
             no such site; the page tools may",
        ));
    }
    Ok(())
}

/// Other tools start over when their document has gone. Here that is Chrome's answer, like any other.
fn refusal(error: LinkError) -> Fault {
    match (Fault::from(error.clone()), error) {
        (_, Refused(reason)) if reason.contains("over 64 MiB") => {
            Code::PayloadTooLarge.error("the result is over 64 MiB, and the limit is 4 MiB; ask for less").into()
        }
        (Fault::Gone | Fault::Failed(_), Refused(reason)) => {
            Error::invalid(format!("the browser refused: {reason}")).into()
        }
        (fault, _) => fault,
    }
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::invalid(format!("the command ran, but its result cannot be read ({cause}); ask for less depth"))
}
