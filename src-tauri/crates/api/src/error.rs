use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What programs branch on. Nobody matches on the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidRequest,
    NotFound,
    Conflict,
    ConfirmationRequired,
    UserRejected,
    OperationExpired,
    Unsupported,
    PayloadTooLarge,
    NoBrowserConnected,
    BrowserOffline,
    BrowserNotFound,
    BrowserAmbiguous,
    ScriptcatOffline,
    ScriptcatNotFound,
    ScriptcatAmbiguous,
    StaleRef,
    TargetAmbiguous,
    Timeout,
    PageNotAutomatable,
    PageHidden,
    PageUnresponsive,
    DialogOpen,
    DebuggerDetached,
    EndpointConnected,
    EvalError,
    NavigationFailed,
    MethodNotFound,
    InternalError,
    RateLimited,
    Blocked,
    Paused,
    TabTainted,
    SensitivePhaseBlocked,
    Claimed,
    InvalidClaims,
    DaemonBusy,
    DaemonUnreachable,
}

impl Code {
    /// An error with this code. The message names the cause and the remedy.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }

    pub fn exit_status(self) -> u8 {
        match self {
            Self::UserRejected => 1,
            Self::OperationExpired | Self::DebuggerDetached => 2,
            _ => 3,
        }
    }
}

display_as_serialized!(Code);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Code::InvalidRequest.error(message)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Code::InternalError.error(cause.to_string())
    }
}
