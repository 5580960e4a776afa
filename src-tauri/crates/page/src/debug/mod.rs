//! A tab's console and requests, which are recorded while it is attached, and raw CDP.

mod console;
mod events;
mod network;
mod origin;
mod raw;
mod recorder;
mod ring;
mod sessions;
mod tools;

use url::Url;

pub(crate) use self::{
    events::{note_navigation, note_now, recent},
    recorder::Recorder,
    sessions::{begin, follow_requests, holds, is_recording, listen, observe},
    tools::{clear, handles, run},
};

/// In characters. It bounds a record, whatever a page logs or loads.
const LONGEST_TEXT: usize = 10_000;

/// Whether anything was cut off.
fn shorten(text: &mut String) -> bool {
    let end = text.char_indices().nth(LONGEST_TEXT).map(|(end, _)| end);
    end.inspect(|end| *text = text[..*end].into()).is_some()
}

/// A URL of bounded length, which still names the same host.
fn short_url(mut url: String) -> String {
    if url.len() > LONGEST_TEXT {
        if let Ok(mut parsed) = Url::parse(&url)
            && parsed.set_username("").and(parsed.set_password(None)).is_ok()
        {
            url = parsed.into();
        }
        if shorten(&mut url) {
            url.push('…');
        }
    }
    url
}

/// RFC 3339, from milliseconds since the Unix epoch.
fn time(millis: f64) -> String {
    sctl_api::text::rfc3339(millis as i64)
}
