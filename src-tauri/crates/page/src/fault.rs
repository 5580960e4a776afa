use sctl_api::{Code, Error};
pub(crate) use sctl_browser::cdp::FOREIGN_FRAME;
use sctl_browser::cdp::LinkError;

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub(crate) enum Fault {
    /// The document was replaced or its frame removed. A call that has sent no input starts over.
    Gone,
    /// Chrome took the debugger off the tab.
    Lost,
    Failed(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

const GONE: [&str; 10] = [
    "Cannot find context",
    "Cannot find default execution context",
    "Could not find object with given id",
    "Execution context was destroyed",
    "Frame with the given id was not found",
    "Inspected target navigated or closed",
    "No frame for given id",
    "Not attached to an active page",
    "Promise was collected",
    "ession with given id",
];
const LOST: [&str; 4] =
    ["Detached while handling command", "Debugger is not attached", "No tab with given id", FOREIGN_FRAME];

impl From<LinkError> for Fault {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Closed => detached("the browser went away").into(),
            LinkError::Refused(reason) if GONE.iter().any(|text| reason.contains(text)) => Self::Gone,
            LinkError::Refused(reason) if LOST.iter().any(|text| reason.contains(text)) => Self::Lost,
            LinkError::Refused(reason) => Error::invalid(format!("the browser refused: {reason}")).into(),
        }
    }
}

pub(crate) fn detached(cause: &str) -> Error {
    Code::DebuggerDetached.error(format!("the debugger left the tab because {cause}; a new call attaches again"))
}

pub(crate) fn crashed() -> Error {
    Code::PageUnresponsive.error("the tab's page has crashed; use page_navigate with reload or goto")
}

pub(crate) trait Fleeting<T> {
    /// `None` if the document went away first.
    fn unless_gone(self) -> Result<Option<T>>;
}

impl<T> Fleeting<T> for Result<T> {
    fn unless_gone(self) -> Result<Option<T>> {
        match self {
            Err(Fault::Gone) => Ok(None),
            other => other.map(Some),
        }
    }
}
