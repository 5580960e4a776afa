use std::{fmt::Display, io, process::ExitCode};

use sctl_api::text;
use sctl_mcp::{FAILURE, note};

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// The daemon's answer, and perhaps how its remedy is spelled on the command line.
    Call(sctl_api::Error, Option<&'static str>),
    Local(String),
    /// Whoever read stdout has had enough, as `head` does.
    ReaderGone,
    /// The command has said why by itself, and ends with this status.
    Told(u8),
}

impl Failure {
    pub fn local(message: impl Display) -> Self {
        Self::Local(message.to_string())
    }

    pub fn report(self) -> ExitCode {
        let (message, hint, status) = match self {
            Self::Call(error, hint) => (error.to_string(), hint, error.code.exit_status()),
            Self::Local(message) => (message, None, FAILURE),
            Self::ReaderGone => return ExitCode::SUCCESS,
            Self::Told(status) => return status.into(),
        };
        note(format_args!("error: {}", text::printable(&message)));
        if let Some(hint) = hint {
            note(format_args!("hint: {hint}"));
        }
        status.into()
    }
}

impl From<sctl_api::Error> for Failure {
    fn from(error: sctl_api::Error) -> Self {
        Self::Call(error, None)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::local(error)
    }
}

impl From<sctl_clients::Error> for Failure {
    fn from(error: sctl_clients::Error) -> Self {
        Self::local(error)
    }
}
