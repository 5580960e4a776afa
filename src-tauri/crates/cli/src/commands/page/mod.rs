//! The page tools. A command's flags serialize to its operation's arguments.

mod flags;
mod picture;
pub mod report;

use clap::{Args, Subcommand};
use flags::{Load, Spot};
use sctl_api::ops::page as ops;
use serde_json::json;

use super::on_tab::TabFlags;
use crate::{
    failure::{Failure, Outcome},
    parsers,
    session::{Session, joined},
};

#[derive(Args)]
pub struct Page {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    flags: TabFlags,
    /// First make the tab active in its window
    #[arg(long, global = true)]
    activate: bool,
}

#[derive(Subcommand)]
enum Verb {
    /// Print the page's accessibility tree, with a ref for each control
    Snapshot(flags::Snapshot),
    /// Print the page's main content as Markdown
    Read(flags::Read),
    /// Click an element, or a point
    Click(flags::Click),
    /// Move the mouse over an element, or a point
    Hover(Spot),
    /// Replace the text of a field or editor
    #[command(override_usage = "sctl page fill [OPTIONS] <REF|--name LABEL|--selector CSS> <TEXT>")]
    Fill(flags::TargetAndWords),
    /// Type key by key into the focused element
    Type {
        #[arg(allow_negative_numbers = true)]
        text: String,
    },
    /// Press a key or chord, such as Enter or Control+A
    Press { key: String },
    /// Choose options of a <select>, by value or text
    #[command(override_usage = "sctl page select [OPTIONS] <REF|--name LABEL|--selector CSS> <VALUE>...")]
    Select(flags::TargetAndWords),
    /// Give files to a file input, or to a button that opens a file chooser
    #[command(override_usage = "sctl page upload [OPTIONS] <REF|--name LABEL|--selector CSS> <FILE>...")]
    Upload(flags::TargetAndWords),
    /// Bring an element into view, or turn the wheel
    Scroll(flags::Scroll),
    /// Drag one element onto another
    Drag {
        /// A ref or a CSS selector
        from: String,
        /// A ref or a CSS selector
        to: String,
    },
    /// Load a URL in the tab
    Goto {
        url: String,
        #[command(flatten)]
        load: Load,
    },
    /// Go back
    Back(Load),
    /// Go forward
    Forward(Load),
    /// Reload the page
    Reload(Load),
    /// Wait for one condition
    Wait(flags::Wait),
    /// Save a picture of the viewport, the whole page or an element, and print its path
    Screenshot(picture::Screenshot),
    /// Run JavaScript in the page, and print its value as JSON
    Eval {
        #[arg(allow_negative_numbers = true)]
        expression: String,
        /// An element to hand to EXPRESSION, which must then be a function
        #[arg(value_name = "REF", value_parser = parsers::text())]
        element: Option<String>,
    },
    /// Answer an alert, confirm, prompt or leave-page dialog
    #[command(subcommand)]
    Dialog(flags::Dialog),
    /// Emulate a viewport size, a phone or a color scheme, until reset or detach
    Emulate(flags::Emulate),
    /// Hand the tab to the person, and wait until they press Done
    Handoff {
        /// What they are to do
        message: String,
    },
    /// Let go of the tab, which removes the browser's debugging bar
    Detach {
        /// Every tab of the browser
        #[arg(long, conflicts_with = "tab")]
        all: bool,
    },
}

impl Page {
    pub fn run(self, session: &Session) -> Outcome {
        let mut tab = self.flags.on(session);
        if self.activate {
            tab.common["activate"] = true.into();
        }
        let navigate = |action: &str, url: Option<String>, load: Load| {
            tab.run::<ops::PageNavigate>(json!({"action": action, "url": url, "wait": load.wait}), report::navigated)
        };
        match self.verb {
            Verb::Snapshot(snapshot) => report::document(session, tab.call::<ops::read::PageSnapshot>(snapshot)?),
            Verb::Read(read) => report::document(session, tab.call::<ops::read::PageRead>(read)?),
            Verb::Click(click) => tab.run::<ops::PageClick>(click, report::action),
            Verb::Hover(spot) => tab.run::<ops::PageHover>(spot, report::action),
            Verb::Fill(words) => match words.split("the text")? {
                (target, text) if text.len() == 1 => {
                    tab.run::<ops::PageFill>(joined(target, json!({"text": &text[0]}))?, report::field)
                }
                _ => {
                    Err(Failure::local("give a ref or a --name or --selector, not both, and then one text (quote it)"))
                }
            },
            Verb::Type { text } => tab.run::<ops::PageType>(json!({"text": text}), report::action),
            Verb::Press { key } => tab.run::<ops::PagePress>(json!({"key": key}), report::action),
            Verb::Select(words) => {
                let (target, values) = words.split("the values")?;
                tab.run::<ops::PageSelect>(joined(target, json!({"values": values}))?, report::field)
            }
            Verb::Upload(words) => {
                let (target, files) = words.split("the files")?;
                let files = files.iter().map(absolute).collect::<Outcome<Vec<_>>>()?;
                tab.run::<ops::PageUpload>(joined(target, json!({"files": files}))?, report::action)
            }
            Verb::Scroll(scroll) => tab.run::<ops::PageScroll>(scroll, report::action),
            Verb::Drag { from, to } => tab.run::<ops::PageDrag>(json!({"from": from, "to": to}), report::action),
            Verb::Goto { url, load } => navigate("goto", Some(url), load),
            Verb::Back(load) => navigate("back", None, load),
            Verb::Forward(load) => navigate("forward", None, load),
            Verb::Reload(load) => navigate("reload", None, load),
            Verb::Wait(wait) => tab.run::<ops::PageWait>(wait, report::place),
            Verb::Screenshot(screenshot) => screenshot.run(&tab),
            Verb::Eval { expression, element } => {
                tab.run::<ops::PageEval>(json!({"expression": expression, "ref": element}), report::evaluated)
            }
            Verb::Dialog(dialog) => tab.run::<ops::PageDialog>(dialog, report::dialog),
            Verb::Emulate(emulate) => tab.run::<ops::PageEmulate>(emulate, report::action),
            Verb::Handoff { message } => tab
                .run::<sctl_api::ops::logins::PageHandoff>(json!({"message": message}), |back| {
                    crate::output::line(format!("tab {}: the person is done", back.tab_id))
                }),
            Verb::Detach { all } => tab.run::<ops::PageDetach>(json!({"all": all}), report::detached),
        }
    }
}

/// The daemon has a working directory of its own.
fn absolute(path: &String) -> Outcome<String> {
    let whole = std::path::absolute(path).map_err(|error| Failure::local(format_args!("\"{path}\": {error}")))?;
    whole.into_os_string().into_string().map_err(|_| Failure::local("the working directory's path is not Unicode"))
}
