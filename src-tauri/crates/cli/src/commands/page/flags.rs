use clap::{Args, Subcommand};
use sctl_api::ops::page as ops;
use serde::Serialize;

use crate::{
    failure::{Failure, Outcome},
    parsers::{choices, positive, text},
};

/// JSON has no NaN or infinity.
fn pixels(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number of pixels")
}

#[derive(Args, Serialize)]
pub struct Target {
    /// The element's ref in a snapshot, such as e12
    #[arg(value_name = "REF", conflicts_with_all = ["selector", "name"], value_parser = text())]
    #[serde(rename = "ref")]
    element: Option<String>,
    /// A CSS selector for one element of the main document, instead of a ref
    #[arg(long, value_name = "CSS", value_parser = text())]
    selector: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    label: Label,
}

#[derive(Args, Serialize)]
struct Label {
    /// The element's label, instead of a ref
    #[arg(long, value_name = "LABEL", conflicts_with = "selector", value_parser = text())]
    name: Option<String>,
    /// With --name: its role in a snapshot, such as link
    #[arg(long, requires = "name", value_parser = text())]
    role: Option<String>,
    /// With --name: text in its row or card, or before it
    #[arg(long, value_name = "TEXT", requires = "name", value_parser = text())]
    near: Option<String>,
}

/// A target with more words after it, of which the first is a ref unless there is a selector or a label.
#[derive(Args)]
pub struct TargetAndWords {
    /// A CSS selector for one element of the main document, instead of a ref
    #[arg(long, value_name = "CSS", value_parser = text())]
    selector: Option<String>,
    #[command(flatten)]
    label: Label,
    #[arg(hide = true, allow_negative_numbers = true)]
    words: Vec<String>,
}

impl TargetAndWords {
    pub fn split(self, wanted: &str) -> Outcome<(Target, Vec<String>)> {
        let mut words = self.words.into_iter();
        let element = if self.selector.is_none() && self.label.name.is_none() { words.next() } else { None };
        if words.len() == 0 {
            return Err(Failure::local(format_args!(
                "give a ref, --name <LABEL> or --selector <CSS>, and then {wanted}"
            )));
        }
        Ok((Target { element, selector: self.selector, label: self.label }, words.collect()))
    }
}

#[derive(Args, Serialize)]
pub struct Spot {
    #[command(flatten)]
    #[serde(flatten)]
    target: Target,
    /// CSS pixels from the viewport's left edge, instead of an element
    #[arg(long, requires = "y", conflicts_with_all = ["element", "selector", "name"], value_parser = pixels)]
    x: Option<f64>,
    /// CSS pixels from the viewport's top edge
    #[arg(long, requires = "x", value_parser = pixels)]
    y: Option<f64>,
}

#[derive(Args, Serialize)]
pub struct Click {
    #[command(flatten)]
    #[serde(flatten)]
    spot: Spot,
    /// [default: left]
    #[arg(long, value_parser = choices::<ops::PageClick>("button"))]
    button: Option<String>,
    /// 2 for a double click
    #[arg(long, value_name = "N", value_parser = positive())]
    count: Option<u32>,
    /// Keys to hold, comma-separated
    #[arg(long, value_name = "KEYS", value_delimiter = ',', value_parser = choices::<ops::PageClick>("modifiers"))]
    modifiers: Vec<String>,
}

#[derive(Args, Serialize)]
pub struct Scroll {
    #[command(flatten)]
    #[serde(flatten)]
    target: Target,
    /// Pixels to the right; negative is to the left
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = pixels)]
    dx: Option<f64>,
    /// Pixels down; negative is up
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = pixels)]
    dy: Option<f64>,
}

#[derive(Args)]
pub struct Load {
    /// How far the page must have loaded [default: load]
    #[arg(long, value_name = "STATE", value_parser = choices::<ops::PageNavigate>("wait"))]
    pub wait: Option<String>,
}

#[derive(Args, Serialize)]
#[group(required = true, multiple = false)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    /// Until the visible text contains this
    #[arg(long, value_parser = text())]
    text: Option<String>,
    /// Until the visible text no longer contains this
    #[arg(long, value_name = "TEXT", value_parser = text())]
    gone: Option<String>,
    /// Until a matching element is visible
    #[arg(long, value_name = "CSS", value_parser = text())]
    selector: Option<String>,
    /// Until no matching element is visible
    #[arg(long, value_name = "CSS", value_parser = text())]
    selector_gone: Option<String>,
    /// Until the URL contains this
    #[arg(long, value_name = "PART", value_parser = text())]
    url: Option<String>,
    /// Until the page has loaded this far
    #[arg(long, value_name = "STATE", value_parser = choices::<ops::PageWait>("load"))]
    load: Option<String>,
}

/// Which part of a long text to print.
#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Extent {
    /// Only this element and what it holds
    #[arg(long, value_name = "REF|CSS", value_parser = text())]
    root: Option<String>,
    /// Cut the text after this many bytes, up to 1048576 [default: 24000]
    #[arg(long, value_name = "N", value_parser = positive())]
    max_bytes: Option<u32>,
    /// Continue where an earlier text was cut
    #[arg(long, value_name = "CURSOR", value_parser = text())]
    after: Option<String>,
}

#[derive(Args, Serialize)]
pub struct Snapshot {
    #[command(flatten)]
    #[serde(flatten)]
    extent: Extent,
    /// outline has only the controls; full adds layout, changes and a saved screenshot [default: tree]
    #[arg(long, value_parser = choices::<ops::read::PageSnapshot>("detail"))]
    detail: Option<String>,
    /// Only nodes that contain this text, with their ancestors
    #[arg(long, value_name = "TEXT", value_parser = text())]
    query: Option<String>,
    /// Only what changed since the last snapshot
    #[arg(long)]
    diff: bool,
    /// Show where links lead
    #[arg(long)]
    urls: bool,
}

#[derive(Args, Serialize)]
pub struct Read {
    /// A page to read in a background tab, which is closed afterwards [default: the tab's page]
    #[arg(value_parser = text())]
    url: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    extent: Extent,
}

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Dialog {
    /// Press OK
    Accept {
        /// The answer to a prompt
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Press Cancel
    Dismiss,
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Emulate {
    /// The viewport's width in CSS pixels
    #[arg(long, value_name = "N", value_parser = positive())]
    width: Option<u32>,
    /// The viewport's height in CSS pixels
    #[arg(long, value_name = "N", value_parser = positive())]
    height: Option<u32>,
    /// A phone's viewport rules and touch screen; --mobile=false ends them
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    mobile: Option<bool>,
    /// What prefers-color-scheme matches
    #[arg(long, value_name = "SCHEME", value_parser = choices::<ops::PageEmulate>("colorScheme"))]
    color_scheme: Option<String>,
    /// First undo all emulation
    #[arg(long)]
    reset: bool,
}
