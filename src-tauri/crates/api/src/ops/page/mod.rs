//! The page tools.

use crate::Entry;

pub(crate) fn entries() -> Vec<Entry> {
    Vec::new()
}
