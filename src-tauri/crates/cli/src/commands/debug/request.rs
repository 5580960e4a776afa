//! One request in full. Whatever the page or its server wrote is indented, so that it cannot pass for a heading.

use sctl_api::ops::debug::{Body, Headers, RequestDetails};

use super::report::{duration, time_of_day};
use crate::{failure::Outcome, output};

pub fn print(details: RequestDetails) -> Outcome {
    let record = &details.record;
    let status = [record.status.map(|code| code.to_string()), record.status_text.clone()];
    let outcome = record.error.as_ref().map_or(record.state.to_string(), |error| format!("failed: {error}"));
    let status = status.into_iter().flatten().chain([format!("({outcome})")]).collect::<Vec<_>>().join(" ");
    let summary = [
        Some(record.r#type.to_string()),
        Some(format!("started {}", time_of_day(&record.start_time))),
        duration(record),
        record.transfer_size.map(|bytes| format!("{bytes} bytes transferred")),
        record.from_cache.then(|| "from the cache".into()),
        details.remote_address.map(|address| format!("to {address}")),
        record.redirected_from.map(|id| format!("redirected from request {id}")),
        record.frame_url.as_ref().map(|url| format!("in the frame {url}")),
        Some(format!("on {}", record.page_url)),
    ];
    output::lines([
        format!("{} {}", record.method, record.url),
        format!("status: {status}"),
        format!("summary: {}", summary.into_iter().flatten().collect::<Vec<_>>().join(", ")),
    ])?;
    if let Some(timing) = details.timing {
        let phases = timing.iter().map(|(phase, ms)| format!("{} {ms}ms", phase.trim_end_matches("Ms")));
        output::line(format!("timing: {}", phases.collect::<Vec<_>>().join(", ")))?;
    }
    side("request", Some(details.request_headers), details.request_body)?;
    side("response", details.response_headers, details.response_body)
}

fn side(side: &str, headers: Option<Headers>, body: Option<Body>) -> Outcome {
    if let Some(headers) = headers {
        let mut lines: Vec<_> =
            headers.iter().flat_map(|(name, values)| values.split('\n').map(move |value| (name, value))).collect();
        lines.sort_by_key(|(name, _)| name.to_lowercase());
        output::lines(["".into(), format!("{side} headers:")])?;
        output::lines(lines.iter().map(|(name, value)| format!("  {name}: {value}")))?;
    }
    match body {
        None => Ok(()),
        Some(Body::Missing { unavailable, .. }) => {
            output::lines(["".into(), format!("{side} body unavailable: {unavailable}")])
        }
        Some(Body::Present { body, base64_encoded, size, truncated }) => {
            let cut = if truncated { ", truncated to the first MiB" } else { "" };
            let encoding = if base64_encoded { ", base64" } else { "" };
            output::lines(["".into(), format!("{side} body ({size} bytes{cut}{encoding}):")])?;
            output::document(&body.lines().map(|line| format!("  {line}\n")).collect::<String>())
        }
    }
}
