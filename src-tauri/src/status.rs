use sctl_api::state::{MarkedTab, Overview};
use serde::Serialize;
use ts_rs::TS;

/// The state in one word, as the tray icon and the window show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Idle,
    Working,
    Waiting,
    Paused,
    NoBrowser,
}

impl Status {
    pub fn of(overview: &Overview) -> Self {
        if overview.paused {
            Self::Paused
        } else if overview.marked_tabs.iter().any(MarkedTab::blocks_all)
            || !overview.prompts.is_empty()
            || overview.scriptcats.iter().any(|cat| !cat.waiting.is_empty())
        {
            Self::Waiting
        } else if !overview.browsers.iter().any(|browser| browser.info.online)
            && !overview.scriptcats.iter().any(|cat| cat.info.online)
        {
            Self::NoBrowser
        } else if overview.working {
            Self::Working
        } else {
            Self::Idle
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Idle => "sctl is ready",
            Self::Working => "An agent is working",
            Self::Waiting => "An agent is waiting for you",
            Self::Paused => "Agents are paused",
            Self::NoBrowser => "No browser is connected",
        }
    }
}
