//! Random numbers that depend on who draws them, never on the order in which sites run.

use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// A sequence of random numbers with one owner.
pub type Stream = Xoshiro256PlusPlus;

/// A node in a tree of independent seeds.
///
/// A stage that may fail and try again derives a seed from its index and the time, and so uses up
/// nothing: it draws the same number whether or not it slept before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed for a numbered part of this seed's owner.
    #[inline]
    pub fn child(self, index: u64) -> Self {
        let mix = |value| SplitMix64::seed_from_u64(value).next_u64();
        Self(mix(mix(self.0) ^ index))
    }

    /// The seed for a named part of this seed's owner.
    pub fn named(self, name: &str) -> Self {
        name.bytes().fold(self, |seed, byte| seed.child(u64::from(byte)))
    }

    /// One uniform number in `0..bound`, for a seed that came from [`child`](Self::child).
    #[inline]
    pub fn below(self, bound: u32) -> u32 {
        ((u128::from(self.0) * u128::from(bound)) >> 64) as u32
    }

    /// The stream that starts from this seed.
    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn keyed_draws_are_uniform() {
        let mut counts = [0; 7];
        (0..70_000).for_each(|time| counts[Seed(1).child(time).below(7) as usize] += 1);
        assert!(counts.iter().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
    }

    #[test]
    fn seed_and_index_do_not_commute() {
        assert_ne!(Seed(1).child(2), Seed(2).child(1));
    }

    #[test]
    fn every_part_has_a_stream_of_its_own() {
        let numbered = (0..100).chain([1 << 32, u64::MAX]).map(|index| Seed(1).child(index));
        let named = ["", "vc", "cv", "vcs"].map(|name| Seed(1).named(name));
        let draws: BTreeSet<_> = numbered.chain(named).map(|it| it.stream().next_u64()).collect();
        assert_eq!(draws.len(), 106);
    }

    #[test]
    fn draws_reach_both_ends_of_the_widest_range() {
        assert_eq!([0, u64::MAX].map(|seed| Seed(seed).below(u32::MAX)), [0, u32::MAX - 1]);
    }
}
