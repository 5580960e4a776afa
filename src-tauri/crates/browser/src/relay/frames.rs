//! What crosses the extension's socket after the handshake.

use std::borrow::Cow;

use sctl_api::{
    Millis, TabId,
    state::{Answer, Prompt},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Command<'a> {
    Cdp {
        id: u64,
        tab_id: TabId,
        #[serde(skip_serializing_if = "Option::is_none")]
        session_id: Option<&'a str>,
        method: &'a str,
        params: Value,
    },
    RawCdp {
        id: u64,
        tab_id: TabId,
        #[serde(skip_serializing_if = "Option::is_none")]
        session_id: Option<&'a str>,
        method: &'a str,
        params: &'a RawValue,
    },
    Call {
        id: u64,
        call: &'a str,
        args: Value,
        #[serde(flatten)]
        part: Part,
    },
    Show {
        state: &'a Display,
    },
}

/// What of a list need cross the link. The default is all of it.
#[derive(Default, Serialize)]
pub struct Part {
    /// Its first items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub take: Option<usize>,
    /// These fields of each item, also in lists within it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<&'static [&'static str]>,
}

impl Part {
    pub fn fields(fields: &'static [&'static str]) -> Self {
        Self { take: None, fields: Some(fields) }
    }
}

/// What the popup, the badge and the approval window show.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Display {
    pub name: String,
    pub paused: bool,
    pub waiting: usize,
    pub prompt: Option<Prompt>,
}

/// Any message, read in one pass that leaves results and CDP events unparsed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message<'a> {
    pub id: Option<u64>,
    #[serde(borrow)]
    pub result: Option<&'a RawValue>,
    pub error: Option<String>,
    pub tab_id: Option<TabId>,
    pub session_id: Option<&'a str>,
    pub method: Option<&'a str>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum BrowserEvent<'a> {
    Detached { tab_id: TabId, reason: Cow<'a, str> },
    TabOpened { tab_id: TabId, opener_tab_id: TabId, ago: Option<Millis> },
    TabActivated,
    WindowFocused,
    TabRemoved { tab_id: TabId },
    TabReplaced { tab_id: TabId, former_tab_id: TabId },
    Download { download_id: u32, url: Cow<'a, str>, filename: Cow<'a, str> },
    News { news: super::News },
    Answer { prompt_id: u32, answer: Answer },
    Pause { paused: bool },
    Alive,
}

/// What the daemon must hear from the browser, and the page engine need not.
#[derive(Debug)]
pub enum Notice {
    TabRemoved(TabId),
    TabOpened {
        tab: TabId,
        opener: TabId,
        /// Set if it happened before this link began.
        ago: Option<Millis>,
    },
    /// Chrome has given a tab a new ID, as it may when it discards one.
    TabReplaced {
        tab: TabId,
        former: TabId,
    },
    /// The person answered in the approval window.
    Answer {
        prompt: u32,
        answer: Answer,
    },
    /// The person used the popup's switch.
    Pause(bool),
}
