//! A buffer of numbered records that is bounded in count and in bytes, and the cursors into it.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
    ops::RangeInclusive,
};

use sctl_api::{
    MAX_RESULT_BYTES, Result,
    ops::debug::{Base, Buffer, Counts, Cursor, Listing, Paging},
};
use serde::Serialize;

const MAX_RECORDS: usize = 1000;
const MAX_BYTES: usize = 32 * 1024 * 1024;
/// Leaves room in a result for what surrounds its records.
const PAGE_BYTES: usize = MAX_RESULT_BYTES - 4096;

pub trait Weigh {
    /// About the bytes that it keeps alive.
    fn weight(&self) -> usize;
}

pub struct Ring<T> {
    items: VecDeque<T>,
    /// The number of the newest record. Numbers start at 1, and go on rising after a clear.
    newest: u64,
    bytes: usize,
    dropped: u64,
    epoch: u32,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), newest: 0, bytes: 0, dropped: 0, epoch: RandomState::new().hash_one(0) as u32 }
    }
}

impl<T: Weigh> Ring<T> {
    pub fn push(&mut self, item: T) -> u64 {
        self.bytes += item.weight();
        self.items.push_back(item);
        self.newest += 1;
        self.make_room();
        self.newest
    }

    pub fn get(&self, number: u64) -> Option<&T> {
        self.items.get(self.index(number)?)
    }

    pub fn update<R>(&mut self, number: u64, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        let item = self.items.get_mut(self.index(number)?)?;
        self.bytes -= item.weight();
        let result = change(item);
        self.bytes += item.weight();
        self.make_room();
        Some(result)
    }

    /// Oldest first.
    pub fn latest(&self, count: usize) -> Vec<T>
    where
        T: Clone,
    {
        self.items.range(self.items.len().saturating_sub(count)..).cloned().collect()
    }

    pub fn numbers(&self) -> RangeInclusive<u64> {
        self.oldest()..=self.newest
    }

    pub fn clear(&mut self) {
        *self = Self { newest: self.newest, ..Self::default() };
    }

    pub fn counts(&self) -> Counts {
        Counts { records: self.items.len(), dropped: self.dropped }
    }

    /// What `take` copies of each record after the cursor, so that the buffer need not stay locked while it is read.
    pub fn unread<U>(&self, buffer: Buffer, paging: &Paging, take: impl Fn(&T) -> U) -> Result<Unread<U>> {
        let given = paging.cursor(buffer)?;
        let valid = given.filter(|cursor| cursor.epoch == self.epoch && cursor.position <= self.newest);
        let position = valid.map_or(0, |cursor| cursor.position);
        let later = self.numbers().zip(&self.items).filter(|(number, _)| *number > position);
        Ok(Unread {
            items: later.map(|(number, item)| (number, take(item))).collect(),
            end: Cursor { buffer, epoch: self.epoch, position: self.newest },
            reset: given != valid,
            limit: paging.limit(),
            dropped: self.dropped,
        })
    }

    fn oldest(&self) -> u64 {
        self.newest + 1 - self.items.len() as u64
    }

    fn index(&self, number: u64) -> Option<usize> {
        number.checked_sub(self.oldest())?.try_into().ok()
    }

    fn make_room(&mut self) {
        while (self.items.len() > MAX_RECORDS || self.bytes > MAX_BYTES)
            && let Some(oldest) = self.items.pop_front()
        {
            self.bytes -= oldest.weight();
            self.dropped += 1;
        }
    }
}

pub struct Unread<U> {
    items: Vec<(u64, U)>,
    end: Cursor,
    reset: bool,
    limit: usize,
    dropped: u64,
}

impl<U> Unread<U> {
    /// The first records that `select` gives: as many as were asked for, and as fit in a result.
    pub fn page<R: Serialize>(self, base: Base, mut select: impl FnMut(u64, U) -> Option<R>) -> Listing<R> {
        let (mut records, mut bytes, mut last, mut has_more) = (Vec::new(), 0, 0, false);
        for (number, item) in self.items {
            let Some(record) = select(number, item) else { continue };
            bytes += serde_json::to_vec(&record).map_or(0, |json| json.len() + 1);
            if records.len() == self.limit || (bytes > PAGE_BYTES && !records.is_empty()) {
                has_more = true;
                break;
            }
            records.push(record);
            last = number;
        }
        let next = if has_more { Cursor { position: last, ..self.end } } else { self.end };
        let base = Base { dropped: self.dropped, ..base };
        Listing { base, records, next: next.to_string(), has_more, cursor_reset: self.reset }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    impl Weigh for usize {
        fn weight(&self) -> usize {
            *self
        }
    }

    /// The numbers of the records of even weight.
    fn read(ring: &Ring<usize>, after: Option<String>, limit: usize) -> Listing<u64> {
        let unread = ring.unread(Buffer::Console, &Paging { after, limit: Some(limit) }, |weight| *weight).unwrap();
        unread.page(Base::default(), |number, weight| (weight % 2 == 0).then_some(number))
    }

    #[test]
    fn the_oldest_go_first_and_are_counted() {
        let mut ring = Ring::default();
        (0..1005).for_each(|_| _ = ring.push(2));
        assert_eq!(ring.counts(), Counts { records: 1000, dropped: 5 });
        assert_eq!([5, 6, 1005, 1006].map(|number| ring.get(number).is_some()), [false, true, true, false]);
        ring.update(1005, |weight| *weight = MAX_BYTES - 2);
        assert_eq!(ring.counts(), Counts { records: 2, dropped: 1003 });
    }

    #[test]
    fn clearing_outdates_cursors_but_reuses_no_number() {
        let mut ring = Ring::default();
        ring.push(2);
        let cursor = read(&ring, None, 10).next;
        ring.clear();
        ring.push(2);
        let listing = read(&ring, Some(cursor), 10);
        assert_eq!((listing.records, listing.cursor_reset), (vec![2], true));
    }

    #[test]
    fn a_page_ends_before_a_result_would_be_too_large() {
        let mut ring = Ring::default();
        (0..10).for_each(|_| _ = ring.push(2));
        let unread = ring.unread(Buffer::Console, &Paging::default(), |_| ()).unwrap();
        let listing = unread.page(Base::default(), |_, ()| Some("x".repeat(1024 * 1024)));
        assert_eq!((listing.records.len(), listing.has_more), (3, true));
        assert_eq!(read(&ring, Some(listing.next), 1).records, [4]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn following_the_cursor_gives_each_kept_record_once(
            rounds in prop::collection::vec((prop::collection::vec(0..MAX_BYTES / 8, 0..30), 1..6_usize), 1..12),
        ) {
            let (mut ring, mut after, mut last, mut pushed) = (Ring::default(), None, 0, 0);
            for (weights, limit) in rounds {
                weights.into_iter().for_each(|weight| pushed = ring.push(weight));
                prop_assert!(ring.bytes <= MAX_BYTES && ring.bytes == ring.items.iter().sum::<usize>());
                prop_assert_eq!(ring.counts().records as u64 + ring.counts().dropped, pushed);

                let is_due = |number: &u64| ring.get(*number).is_some_and(|weight| weight % 2 == 0);
                let due: Vec<_> = (last + 1..=pushed).filter(is_due).collect();
                let listing = read(&ring, after, limit);
                prop_assert_eq!(&listing.records[..], &due[..due.len().min(limit)]);
                prop_assert_eq!((listing.has_more, listing.cursor_reset), (due.len() > limit, false));
                last = listing.records.last().copied().unwrap_or(last);
                after = Some(listing.next);
            }
        }
    }
}
