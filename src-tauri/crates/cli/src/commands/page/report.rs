//! Results in words. The one-line summary goes to stdout for scripts, and what else the page did to stderr.

use sctl_api::{
    Reply,
    ops::page::{ActionResult, Detached, DialogAction, DialogHandled, Evaluated, FieldResult, Navigated},
    text,
};
use sctl_mcp::note;
use serde_json::json;

use super::picture;
use crate::{failure::Outcome, output, session::Session};

pub fn action(result: ActionResult) -> Outcome {
    print(summary(&result), &result)
}

/// Any command's result on a site that may not be read, which has none of the command's own fields.
pub fn withheld(result: ActionResult, why: &str) -> Outcome {
    action(result)?;
    note(text::printable(why));
    Ok(())
}

pub fn field(result: FieldResult) -> Outcome {
    action(result.action)?;
    if let Some(kept) = result.value {
        note(format_args!("the page kept another value: {}", output::harmless_json(&json!(kept).to_string())));
    }
    Ok(())
}

pub fn evaluated(Evaluated { action, value }: Evaluated) -> Outcome {
    print(format!("{}: {}", summary(&action), output::harmless_json(&value.to_string())), &action)
}

pub fn navigated(Navigated { action, http_status }: Navigated) -> Outcome {
    let verb = if action.navigated { "navigated to" } else { "at" };
    let status = http_status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    print(format!("tab {} {verb} {}{status}", action.tab_id, action.url), &action)
}

pub fn place(action: ActionResult) -> Outcome {
    navigated(Navigated { action: ActionResult { navigated: false, ..action }, http_status: None })
}

pub fn dialog(DialogHandled { page, action, dialog_type }: DialogHandled) -> Outcome {
    let verb = match action {
        DialogAction::Accept => "accepted",
        DialogAction::Dismiss => "dismissed",
    };
    print(format!("tab {} {verb} {dialog_type} dialog", page.tab_id), &page)
}

pub fn detached(Detached { tab_id, tab_ids }: Detached) -> Outcome {
    match (tab_ids.is_empty(), tab_id) {
        (false, _) => output::lines(tab_ids.iter().map(|id| format!("tab {id} detached"))),
        (true, Some(id)) => output::line(format!("tab {id} was not attached")),
        (true, None) => output::line("no tab was attached"),
    }
}

/// A snapshot or an article. Its JSON gains the `text`, and the `path` of a picture that came with it.
pub fn document(session: &Session, mut reply: Reply) -> Outcome {
    let saved = reply.image.is_some().then(|| picture::save(&mut reply, None)).transpose()?;
    let mut json: serde_json::Value = reply.output()?;
    json["text"] = reply.text.unwrap_or_default().into();
    session.format.show(&json, || {
        output::document(json["text"].as_str().unwrap_or_default())?;
        if let Some(next) = json["next"].as_str() {
            note(format_args!("there is more: continue with --after {}, or raise --max-bytes", text::printable(next)));
        }
        if let Some(path) = saved {
            note(format_args!("screenshot: {}", text::printable(&path)));
        }
        Ok(())
    })
}

fn summary(result: &ActionResult) -> String {
    let navigated = result.navigated.then(|| format!("navigated to {}", result.url));
    let opened = result.new_tab_id.map(|id| format!("opened tab {id}"));
    [Some(format!("tab {}", result.tab_id)), navigated, opened].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn print(line: String, result: &ActionResult) -> Outcome {
    output::line(line)?;
    if let Some(invalid) = &result.invalid {
        note(format_args!("the browser stopped the form: {}", text::printable(invalid)));
    }
    if let Some(download) = &result.download {
        note(format_args!("download {}: {}", download.id, text::printable(&download.filename)));
    }
    for line in result.changes.iter().flat_map(|changes| changes.lines()) {
        note(format_args!("  {}", text::printable(line)));
    }
    Ok(())
}
