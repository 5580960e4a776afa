use clap::{Args, Subcommand};
use sctl_api::ops::data::TabGroups;
use serde::Serialize;
use serde_json::json;

use super::{
    Browser,
    tabs::{InWindow, TAB_IDS, TabIds, WINDOW_ID},
};
use crate::{
    failure::Outcome,
    parsers::choices,
    session::joined,
    view::{Column, View, field},
};

const GROUP_ID: Column = field("GROUP ID", "groupId");
const LIST: View = View::List {
    key: "groups",
    noun: "groups",
    columns: &[
        GROUP_ID,
        WINDOW_ID,
        field("TITLE", "title"),
        field("COLOR", "color"),
        field("COLLAPSED", "collapsed"),
        field("TABS", "tabCount"),
    ],
};

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Verb {
    /// List tab groups
    List(InWindow),
    /// Put tabs of one window into a new group
    Create {
        #[command(flatten)]
        #[serde(flatten)]
        tabs: TabIds,
        #[command(flatten)]
        #[serde(flatten)]
        look: Look,
    },
    /// Add tabs to a group
    Add {
        group_id: u32,
        #[command(flatten)]
        #[serde(flatten)]
        tabs: TabIds,
    },
    /// Take tabs out of their groups
    Ungroup(TabIds),
    /// Rename, recolor, collapse or expand a group
    Edit {
        group_id: u32,
        #[command(flatten)]
        #[serde(flatten)]
        look: Look,
        /// Hide its tabs
        #[arg(long, conflicts_with = "expand")]
        #[serde(skip)]
        collapse: bool,
        /// Show its tabs
        #[arg(long)]
        #[serde(skip)]
        expand: bool,
    },
}

#[derive(Args, Serialize)]
pub struct Look {
    #[arg(long)]
    title: Option<String>,
    #[arg(long, value_parser = choices::<TabGroups>("color"))]
    color: Option<String>,
}

impl super::Verb for Verb {
    const ARRANGES_TABS: bool = true;

    fn run(self, browser: &Browser) -> Outcome {
        const ONE: View = View::Fields(&[GROUP_ID]);
        match self {
            Self::List(_) => browser.show::<TabGroups>(self, LIST),
            Self::Create { .. } => browser.show::<TabGroups>(self, ONE),
            Self::Add { .. } | Self::Ungroup(_) => browser.show::<TabGroups>(self, TAB_IDS),
            Self::Edit { collapse, expand, .. } => browser
                .show::<TabGroups>(joined(self, json!({"collapsed": (collapse || expand).then_some(collapse)}))?, ONE),
        }
    }
}
