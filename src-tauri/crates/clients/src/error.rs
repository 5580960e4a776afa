use std::{io, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no home directory to look for AI clients in; set HOME")]
    NoHome,
    #[error("cannot tell where this program is: {0}")]
    NoProgramPath(io::Error),
    #[error("a client's configuration cannot hold the path {0}, which is not Unicode; rename that folder")]
    NotUnicode(PathBuf),
    #[error("{0} is missing; build or install sctl-mcp into the same folder as this program")]
    NoSidecar(String),
    #[error("no client is called {given}; sctl knows {known}. For another, `sctl clients config` prints the entry")]
    UnknownClient { given: String, known: String },
    #[error("{file} was left as it is: {why}")]
    LeftAlone { file: PathBuf, why: Trouble },
}

/// What is wrong with a configuration file.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("it is not valid {syntax} ({cause}); correct it and try again")]
    Syntax { syntax: &'static str, cause: String },
    #[error("{0}; correct it and try again")]
    Shape(String),
    #[error("it is not UTF-8 text; save it as UTF-8 and try again")]
    NotUtf8,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is a link to a file that does not exist; mend or remove the link")]
    BrokenLink,
    #[error("it is larger than {0} MiB; add the entry by hand")]
    TooLarge(u64),
    #[error("it is read-only; make it writable, or change the entry by hand")]
    ReadOnly,
    #[error("another program keeps changing it; close the client and try again")]
    Busy,
    #[error("the edit would have changed other settings too; change the entry by hand")]
    Entangled,
    #[error(transparent)]
    Io(#[from] io::Error),
}
