use clap::Subcommand;
use sctl_api::{
    WindowId,
    ops::{data::TabsManage, tabs::WindowsList},
};
use serde::Serialize;

use super::{Browser, tabs::WINDOW_ID};
use crate::{
    failure::Outcome,
    parsers::choices,
    view::{Column, View, field},
};

const STATE: Column = field("STATE", "state");
const WINDOW_IDS: View = View::Fields(&[field("WINDOW ID", "windowIds")]);
const LIST: View = View::List {
    key: "windows",
    noun: "windows",
    columns: &[WINDOW_ID, field("FOCUSED", "focused"), STATE, field("TABS", "tabCount")],
};

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all_fields = "camelCase")]
pub enum Verb {
    /// List browser windows
    List,
    /// Open a window
    #[serde(rename = "windows-open")]
    Open {
        /// A tab for each
        #[arg(value_name = "URL")]
        urls: Vec<String>,
        #[arg(long, value_parser = choices::<TabsManage>("state"))]
        state: Option<String>,
    },
    /// Close windows, which `recent restore` can bring back
    #[serde(rename = "windows-close")]
    Close {
        #[arg(required = true, value_name = "WINDOW_ID")]
        window_ids: Vec<WindowId>,
    },
    /// Bring a window to the front
    #[serde(rename = "windows-focus")]
    Focus { window_id: WindowId },
    /// Minimize, maximize or restore a window
    #[serde(rename = "windows-state")]
    State {
        window_id: WindowId,
        #[arg(value_parser = choices::<TabsManage>("state"))]
        state: String,
    },
}

impl super::Verb for Verb {
    const ARRANGES_TABS: bool = true;

    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::List => return browser.show::<WindowsList>((), LIST),
            Self::Open { .. } | Self::Focus { .. } => View::Fields(&[WINDOW_ID]),
            Self::Close { .. } => WINDOW_IDS,
            Self::State { .. } => View::Fields(&[WINDOW_ID, STATE]),
        };
        browser.show::<TabsManage>(self, view)
    }
}
