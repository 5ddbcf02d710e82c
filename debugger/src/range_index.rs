//! Finding the ranges near an address, however many there are and however long.
//!
//! A range is filed under blocks of the least power of two that is as long, so under two at most.

use sim_core::Address;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// Ranges, each with a number. Several may share one.
#[derive(Default)]
pub(crate) struct RangeIndex {
    /// Blocks and numbers, by the bits of an address that lie within a block.
    levels: BTreeMap<u32, BTreeSet<(u64, u32)>>,
}

impl RangeIndex {
    pub fn insert(&mut self, range: &RangeInclusive<Address>, number: u32) {
        let (bits, blocks) = blocks_of(range);
        let level = self.levels.entry(bits).or_default();
        level.extend(blocks.map(|block| (block, number)));
    }

    /// It may take the number's other ranges along.
    pub fn remove(&mut self, range: &RangeInclusive<Address>, number: u32) {
        let (bits, blocks) = blocks_of(range);
        let level = self.levels.entry(bits).or_default();
        for block in blocks {
            level.remove(&(block, number));
        }
    }

    /// The numbers of all ranges that hold `address`, and of some that only come close.
    pub fn near(&self, address: Address) -> impl Iterator<Item = u32> {
        self.levels.iter().flat_map(move |(bits, level)| {
            let block = u64::from(address) >> bits;
            level.range((block, 0)..=(block, u32::MAX)).map(|it| it.1)
        })
    }
}

fn blocks_of(range: &RangeInclusive<Address>) -> (u32, [u64; 2]) {
    let span = range.end().saturating_sub(*range.start());
    let bits = Address::BITS - span.leading_zeros();
    (
        bits,
        [range.start(), range.end()].map(|&it| u64::from(it) >> bits),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_found_from_within_and_not_from_afar() {
        for (first, last) in (0..40).flat_map(|first| (first..40).map(move |last| (first, last))) {
            let mut index = RangeIndex::default();
            index.insert(&(0..=Address::MAX), 1);
            index.insert(&(first..=last), 2);
            assert!((first..=last).all(|at| index.near(at).eq([2, 1])));
            assert!(index.near(last + 2 * (last - first) + 1).eq([1]));
            index.remove(&(first..=last), 2);
            assert!((first..=last).all(|at| index.near(at).eq([1])));
        }
    }
}
