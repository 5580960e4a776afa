//! Console messages. Most are never read, so each is kept as Chrome sent it and rendered only when it is.

mod format;
mod preview;
mod replay;

use std::sync::Arc;

use sctl_api::ops::debug::{ConsoleRecord, Level, Source, StackFrame};
use serde::Deserialize;

pub use self::replay::add_previews;
use self::{preview::Remote, replay::lacks_previews};
use super::{origin::Origin, ring::Weigh, short_url, shorten, time};

/// An event over this size is rendered at once, which bounds it.
const LARGEST_RAW: usize = 16 * 1024;
pub const STACK_FRAMES: usize = 5;

#[derive(Clone)]
pub struct Message {
    pub origin: Arc<Origin>,
    content: Content,
    /// The session to ask for previews, if they are missing and have not been asked for.
    previews_in: Option<Option<String>>,
}

#[derive(Clone)]
enum Content {
    Raw(Source, Arc<str>),
    Rendered(Arc<ConsoleRecord>),
}

impl Message {
    pub fn new(origin: Arc<Origin>, session: Option<&str>, source: Source, params: &str) -> Option<Self> {
        let content = match params.len() {
            ..=LARGEST_RAW => Content::Raw(source, params.into()),
            _ => Content::Rendered(render(source, params)?.into()),
        };
        let previews_in = (source == Source::Console && lacks_previews(params)).then(|| session.map(Into::into));
        Some(Self { origin, content, previews_in })
    }

    /// Whether it is from `console.info`, whose level `console.log` shares.
    pub fn is_info(&self) -> bool {
        let Content::Raw(_, params) = &self.content else { return false };
        serde_json::from_str::<Event>(params).is_ok_and(|event| event.r#type == "info")
    }

    pub fn record(&self, seq: u64) -> Option<ConsoleRecord> {
        let record = match &self.content {
            Content::Raw(source, params) => render(*source, params)?,
            Content::Rendered(record) => ConsoleRecord::clone(record),
        };
        let Origin { page, frame_url, .. } = &*self.origin;
        Some(ConsoleRecord { seq, frame_url: frame_url.clone(), page_url: page.url.clone(), ..record })
    }
}

impl Weigh for Message {
    fn weight(&self) -> usize {
        let content = match &self.content {
            Content::Raw(_, params) => params.len(),
            Content::Rendered(record) => {
                let stack = record.stack.iter().map(|frame| frame.function.len() + frame.url.len());
                record.text.len() + record.url.as_ref().map_or(0, String::len) + stack.sum::<usize>()
            }
        };
        content + self.origin.weight()
    }
}

/// The fields of a console call, of an exception's details and of a log entry.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Event {
    timestamp: f64,
    #[serde(alias = "level")]
    r#type: String,
    args: Vec<Remote>,
    text: String,
    exception: Option<Remote>,
    url: String,
    line_number: Option<i64>,
    column_number: Option<i64>,
    stack_trace: StackTrace,
    #[serde(alias = "exceptionDetails")]
    entry: Option<Box<Event>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct StackTrace {
    call_frames: Vec<CallFrame>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct CallFrame {
    function_name: String,
    url: String,
    line_number: i64,
    column_number: i64,
}

fn render(source: Source, params: &str) -> Option<ConsoleRecord> {
    let mut outer: Event = serde_json::from_str(params).ok()?;
    let timestamp = outer.timestamp;
    let event = outer.entry.take().map_or(outer, |inner| *inner);
    let mut text = match (source, &event.exception) {
        (Source::Console, _) => format::call(&event.r#type, &event.args),
        (Source::Exception, Some(thrown)) => format::exception(&event.text, thrown),
        (Source::Browser, _) if !event.args.is_empty() => format::apply(&event.text, &event.args),
        (Source::Exception | Source::Browser, _) => event.text,
    };
    let truncated = shorten(&mut text);
    let level = match event.r#type.as_str() {
        _ if source == Source::Exception => Level::Error,
        "error" | "assert" => Level::Error,
        "warning" => Level::Warning,
        "debug" | "verbose" => Level::Debug,
        _ => Level::Info,
    };

    let mut stack: Vec<_> = event.stack_trace.call_frames.into_iter().take(STACK_FRAMES).map(stack_frame).collect();
    let (url, line, column) = match stack.first() {
        // A log entry's own URL is that of the resource that it is about.
        Some(top) if source != Source::Browser || event.url.is_empty() || event.url == top.url => {
            (top.url.clone(), Some(top.line), Some(top.column))
        }
        _ => (short_url(event.url), event.line_number.map(from_one), event.column_number.map(from_one)),
    };
    if source != Source::Exception {
        stack.clear();
    }
    let (time, url) = (time(timestamp.max(event.timestamp)), Some(url).filter(|url| !url.is_empty()));
    Some(ConsoleRecord { time, source, level, text, truncated, url, line, column, stack, ..ConsoleRecord::default() })
}

fn stack_frame(CallFrame { function_name: mut function, url, line_number, column_number }: CallFrame) -> StackFrame {
    shorten(&mut function);
    StackFrame { function, url: short_url(url), line: from_one(line_number), column: from_one(column_number) }
}

fn from_one(from_zero: i64) -> u32 {
    u32::try_from(from_zero).unwrap_or_default().saturating_add(1)
}
