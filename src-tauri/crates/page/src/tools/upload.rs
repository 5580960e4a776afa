//! `page_upload`.

use std::{
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use sctl_api::{
    Code, Error, FrameUse,
    ops::page::{Locator, PageUpload, Spot},
    text,
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use tokio::{fs, io::AsyncReadExt, time::timeout};

use super::{
    Undo,
    action::{self, Attempts},
    aftermath,
    input::Mouse,
    pointer::{self, Gesture},
};
use crate::{
    Done,
    fault::{Fault, Result},
    frame::Frame,
    turn::Turn,
};

/// The most bytes that are copied into a page, when the browser will not read the files itself.
const MOST_COPIED: u64 = 256 * 1024 * 1024;
const PIECE: u64 = 1024 * 1024;
const CHOOSER_OPENS_WITHIN: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    label: String,
    is_input: bool,
}

pub async fn run(turn: &Turn, PageUpload { target, files }: &PageUpload) -> Result<Done> {
    let mut bytes = 0;
    for path in files {
        bytes += size(path).await?;
    }
    let locator = target.required()?;
    let mut attempts = Attempts::default();
    let (mut frame, Control { label, is_input }) =
        attempts.prepare(turn, (locator, FrameUse::Act), "prepareUpload", &[json!(files.len())]).await?;
    if !is_input {
        frame = open_chooser(turn, locator, &frame, files.len()).await?;
    }
    let summary = format!("Gave {} file{} to {label}", files.len(), if files.len() == 1 { "" } else { "s" });
    action::commit(turn, &frame, FrameUse::Act, summary)?;

    let input = frame.object("function(){return this.uploadInput()}", json!({})).await?.ok_or(Fault::Gone)?;
    let set = frame.send::<IgnoredAny>("DOM.setFileInputFiles", json!({"files": files, "objectId": input}));
    frame.release(&input);
    match set.await {
        // An extension may name files only if the person has allowed it file URLs.
        Err(Fault::Failed(error)) if error.message.contains("Not allowed") => copy(&frame, files, bytes).await?,
        other => drop(other?),
    }
    let outcome = action::finish(turn, &frame, Vec::new()).await?;
    aftermath::report(turn, Some((&frame, &outcome))).await
}

/// Clicks the control, and gives the frame of the file input that asked for a chooser.
async fn open_chooser(turn: &Turn, locator: Locator<'_>, frame: &Frame, count: usize) -> Result<Frame> {
    let intercept =
        |enabled| frame.send::<IgnoredAny>("Page.setInterceptFileChooserDialog", json!({"enabled": enabled}));
    intercept(true).await?;
    let _interception = Undo(|| drop(intercept(false)));

    let mouse = Mouse::default();
    pointer::press(turn, Spot::Element(locator), Gesture::new("click", 1), mouse).await?;
    let chooser = timeout(CHOOSER_OPENS_WITHIN, turn.tab.until(|state| state.seen.chooser.clone())).await;
    let refuse = |problem| Error::invalid(format!("the element is not a file input; it was clicked, and {problem}"));
    let chooser = chooser.map_err(|_| refuse("opened no file chooser"))?;
    let node = chooser.node.ok_or_else(|| refuse("opened a kind of chooser that only the person can answer"))?;
    // The files were allowed for this page, not for one that the click led to.
    if !frame.is_current() {
        return Err(refuse("led to another page").into());
    }
    let owner = Frame::open(&turn.tab, &chooser.frame).await?;
    action::enter(turn, &owner);
    owner.with_node::<IgnoredAny>(node, &format!("function(input){{this.beginUpload(input,{count})}}")).await?;
    Ok(owner)
}

async fn size(path: &Path) -> Result<u64, Error> {
    // Opening a named pipe would wait for ever, so the kind is checked first.
    let metadata = fs::metadata(path).await.map_err(|cause| unreadable(path, cause))?;
    if !metadata.is_file() {
        return Err(unreadable(path, "it is not a regular file"));
    }
    fs::File::open(path).await.map_err(|cause| unreadable(path, cause))?;
    Ok(metadata.len())
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot upload {}: {cause}", text::label(&path.to_string_lossy(), 300)))
}

async fn copy(frame: &Frame, files: &[PathBuf], bytes: u64) -> Result<()> {
    if bytes > MOST_COPIED {
        let message = "the files hold over 256 MiB; for that much, switch on \"Allow access to file URLs\" \
                       on the sctl Browser extension's page in chrome://extensions";
        return Err(Code::PayloadTooLarge.error(message).into());
    }
    for path in files {
        let mut file = fs::File::open(path).await.map_err(|cause| unreadable(path, cause))?;
        loop {
            let mut piece = Vec::new();
            (&mut file).take(PIECE).read_to_end(&mut piece).await.map_err(|cause| unreadable(path, cause))?;
            if piece.is_empty() {
                break;
            }
            frame.call::<IgnoredAny>("addBytes", json!([BASE64_STANDARD.encode(piece)])).await?;
        }
        let modified = file.metadata().await.and_then(|metadata| metadata.modified()).unwrap_or(UNIX_EPOCH);
        let modified = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = mime_guess::from_path(path).first_raw().unwrap_or_default();
        frame.call::<IgnoredAny>("endFile", json!([name, kind, modified])).await?;
    }
    frame.call::<IgnoredAny>("handOver", json!([])).await.map(drop)
}
