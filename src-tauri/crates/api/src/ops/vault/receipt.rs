//! What a protected entry answers: fixed words, and never a value or text from a page.

use serde::{Deserialize, Serialize};

use crate::{Code, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    pub status: Status,
    pub verification: Verification,
    pub input_attempted: bool,
    /// A submit may have fired.
    pub action_may_have_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Reason>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Completed,
    /// No input was attempted.
    Failed,
    Indeterminate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    Submitted,
    Filled,
    NotVerified,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    InvalidRequest,
    DaemonUntrusted,
    DaemonRefused,
    AdapterUnavailable,
    AdapterResponseInvalid,
    AdapterDisconnected,
    AdapterTimeout,
    RequestAlreadyUsed,
    JournalFull,
    JournalUnavailable,
    ActionActive,
    CaptureOrActionActive,
    BrowserUnavailable,
    TabNotFound,
    TabNotOwned,
    TabNotDedicated,
    TabTainted,
    DocumentScripted,
    OriginMismatch,
    ElementNotFound,
    ElementKindMismatch,
    ElementNotEditable,
    ElementNotVisible,
    ElementCheckFailed,
    DeadlinePassed,
    FocusFailed,
    FillFailed,
    FillFocusLost,
    FillLengthMismatch,
    FillOutcomeUncertain,
    EntryRejected,
    EntryOutcomeUncertain,
    CleanupUnverified,
    ClosedTargetRecovered,
    SensitivePhaseActive,
    RecoveryUnavailable,
    RecoveryMismatch,
    TargetStillPresent,
    RecoveryUnverified,
}

display_as_serialized!(Reason);

impl Receipt {
    pub const FILLED: Self = Self {
        status: Status::Completed,
        verification: Verification::Filled,
        input_attempted: true,
        action_may_have_run: false,
        code: None,
    };
    pub const SUBMITTED: Self =
        Self { verification: Verification::Submitted, action_may_have_run: true, ..Self::FILLED };
    pub const RECOVERED: Self = Self { status: Status::Completed, ..Self::failed(Reason::ClosedTargetRecovered) };

    pub const fn failed(reason: Reason) -> Self {
        Self {
            status: Status::Failed,
            verification: Verification::NotVerified,
            input_attempted: false,
            action_may_have_run: false,
            code: Some(reason),
        }
    }

    pub const fn indeterminate(reason: Reason, action_may_have_run: bool) -> Self {
        Self { status: Status::Indeterminate, input_attempted: true, action_may_have_run, ..Self::failed(reason) }
    }

    /// For callers that answer with errors: a fill that did not complete, with its cause and remedy.
    pub fn into_result(self) -> Result<()> {
        let Some(reason) = self.code.filter(|_| self.status != Status::Completed) else { return Ok(()) };
        let (code, explanation) = reason.explain();
        let outcome = if self.input_attempted { "the value may be in the field" } else { "nothing was filled in" };
        Err(code.error(format!("{outcome} ({reason}): {explanation}")))
    }
}

impl Reason {
    fn explain(self) -> (Code, &'static str) {
        match self {
            Self::OriginMismatch => (Code::Blocked, "the page or the field's frame is not on an origin of this login"),
            Self::DocumentScripted => (
                Code::Conflict,
                "a caller's script or raw CDP could be in this page; reload it, and if that does not help, start in a new tab",
            ),
            Self::TabNotDedicated => {
                (Code::Conflict, "this tab holds the person's history; open the page in a new tab")
            }
            Self::CaptureOrActionActive => (Code::Conflict, "stop the recording (debug_stop) or the CDP client first"),
            Self::TabTainted => (Code::TabTainted, "this tab held a secret before sctl restarted; use a new tab"),
            Self::ElementNotFound => {
                (Code::NotFound, "that is not exactly one element; take a snapshot, and give its ref")
            }
            Self::ElementKindMismatch => {
                (Code::InvalidRequest, "the element is not an input of the type for this value")
            }
            Self::ElementNotEditable => (Code::InvalidRequest, "the field is disabled or read-only"),
            Self::ElementNotVisible => (Code::InvalidRequest, "the field is not visible"),
            Self::FocusFailed | Self::FillFocusLost => (Code::Conflict, "the page moved the focus; take a snapshot"),
            Self::FillLengthMismatch => (Code::Conflict, "the page kept a value of another length; take a snapshot"),
            Self::DeadlinePassed => (Code::OperationExpired, "the value's time ran out; try again"),
            Self::JournalUnavailable => (Code::InternalError, "sctl cannot write to its database; check the disk"),
            _ => (Code::Conflict, "the page did not answer, or changed meanwhile; take a snapshot"),
        }
    }
}
