//! Everything that reaches stdout passes through here, and is made harmless to a terminal.

use std::io::{self, ErrorKind, Write};

use clap::ValueEnum;
use sctl_api::text;
use serde::Serialize;

use crate::failure::{Failure, Outcome};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Source,
}

impl Format {
    /// Prints `result` as JSON, or else what `describe` makes of it.
    pub fn show(self, result: &impl Serialize, describe: impl FnOnce() -> Outcome) -> Outcome {
        match self {
            Self::Json => {
                write(&(harmless_json(&serde_json::to_string_pretty(result).map_err(Failure::local)?) + "\n"))
            }
            Self::Table | Self::Source => describe(),
        }
    }
}

/// One line, whatever `line` holds.
pub fn line(line: impl AsRef<str>) -> Outcome {
    lines([line])
}

pub fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Outcome {
    write(&lines.into_iter().map(|line| text::printable(line.as_ref()) + "\n").collect::<String>())
}

/// A snapshot or an article, whose line breaks and tabs are its own.
pub fn document(document: &str) -> Outcome {
    let line = |line: &str| line.split('\t').map(text::printable).collect::<Vec<_>>().join("\t") + "\n";
    write(&document.lines().map(line).collect::<String>())
}

/// The same JSON value, with the characters that JSON allows bare but a terminal acts on spelled as escapes.
pub fn harmless_json(json: &str) -> String {
    let mut harmless = String::with_capacity(json.len());
    for c in json.chars() {
        if c >= '\u{7f}' && text::is_unprintable(c) {
            harmless.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            harmless.push(c);
        }
    }
    harmless
}

/// For text that is already harmless, and for `-o source`, which is verbatim.
pub fn write(text: &str) -> Outcome {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::ReaderGone,
        _ => Failure::local(format_args!("cannot write to stdout: {error}")),
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn harmless_json_is_printable_and_means_the_same(value in "[\\x00-\\xa0\u{202e}\u{2066}🦀]{0,12}") {
            let json = harmless_json(&serde_json::to_string(&value).unwrap());
            prop_assert_eq!(&text::printable(&json), &json);
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), value);
        }
    }
}
