//! Reading a buffer of records, a page at a time.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Base;
use crate::{Error, Result};

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// An earlier result's next
    pub after: Option<String>,
    /// Default 100, at most 1000
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(100)
    }

    pub fn cursor(&self, buffer: Buffer) -> Result<Option<Cursor>> {
        let malformed = || Error::invalid("after must be the `next` of an earlier result of this tool, unchanged");
        self.after.as_deref().map(|text| Cursor::parse(buffer, text).ok_or_else(malformed)).transpose()
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing<R> {
    #[serde(flatten)]
    pub base: Base,
    pub records: Vec<R>,
    pub next: String,
    pub has_more: bool,
    /// `after` was outdated, so the records start at the oldest.
    pub cursor_reset: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Buffer {
    Console,
    Network,
}

impl Buffer {
    fn letter(self) -> char {
        match self {
            Self::Console => 'c',
            Self::Network => 'n',
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub buffer: Buffer,
    /// Random, and drawn again whenever the buffer starts afresh.
    pub epoch: u32,
    /// The number of the last record that has been read.
    pub position: u64,
}

impl Cursor {
    fn parse(buffer: Buffer, text: &str) -> Option<Self> {
        let (epoch, position) = text.strip_prefix(buffer.letter())?.split_once('-')?;
        let cursor = Self { buffer, epoch: u32::from_str_radix(epoch, 16).ok()?, position: position.parse().ok()? };
        (cursor.to_string() == text).then_some(cursor)
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:08x}-{}", self.buffer.letter(), self.epoch, self.position)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_cursor_reads_back_in_its_own_buffer_only(epoch: u32, position: u64) {
            let cursor = Cursor { buffer: Buffer::Console, epoch, position };
            prop_assert_eq!(Cursor::parse(Buffer::Console, &cursor.to_string()), Some(cursor));
            prop_assert_eq!(Cursor::parse(Buffer::Network, &cursor.to_string()), None);
        }

        #[test]
        fn nothing_but_a_cursors_own_spelling_is_one(text in "c?[+0-9a-gé]{7,9}-?[-+0-9]{0,22}") {
            prop_assert!(Cursor::parse(Buffer::Console, &text).is_none_or(|cursor| cursor.to_string() == text));
        }
    }
}
