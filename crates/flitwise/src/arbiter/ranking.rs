//! Folding arbiters' keys, which are too wide for a rank, into the ranks of round-robin.

use super::{Request, Side};

/// The key of a requester that holds its arbiter. All others are higher.
pub(super) const HOLDER: u64 = 0;

/// Ranks requests by key, and those with equal keys as they were.
pub(super) struct Ranking {
    /// The low bits of a round-robin rank, which are enough to keep its order.
    turn_bits: u32,
}

impl Ranking {
    /// For turns among so many `ends`, with at most a byte below them that decides between VCs.
    pub(super) fn new(ends: usize) -> Self {
        Self { turn_bits: (2 * ends).next_power_of_two().ilog2().min(u16::BITS) + u8::BITS }
    }

    /// `keys` has one for each request.
    #[inline]
    pub(super) fn apply(&self, side: Side, keys: &[u64], requests: &mut [Request]) {
        // Wrapping puts a holder's key last, so that it does not count as the least.
        let (floor, most) = keys.iter().fold((u64::MAX, HOLDER), |(floor, most), &key| {
            (floor.min(key.wrapping_sub(1)), most.max(key))
        });
        if most.saturating_sub(floor) >> (u32::BITS - self.turn_bits).min(u16::BITS) != 0 {
            return Self::sort(side, keys, requests);
        }
        for (request, key) in requests.iter_mut().zip(keys) {
            request.class = key.saturating_sub(floor) as u16;
            let rank = &mut request.ranks[side as usize];
            *rank =
                u32::from(request.class) << self.turn_bits | *rank & ((1 << self.turn_bits) - 1);
        }
    }

    /// For keys so far apart that their differences do not fit beside the turns.
    #[inline(never)]
    fn sort(side: Side, keys: &[u64], requests: &mut [Request]) {
        let packed = |(position, (request, &key)): (usize, (&Request, &u64))| {
            u128::from(key) << 64
                | u128::from(request.ranks[side as usize]) << 32
                | position as u128
        };
        let mut order: Vec<_> = requests.iter().zip(keys).enumerate().map(packed).collect();
        order.sort_unstable();
        let mut rank = 0;
        for (class, equals) in order.chunk_by(|a, b| a >> 64 == b >> 64).enumerate() {
            for &entry in equals {
                let request = &mut requests[entry as u32 as usize];
                request.ranks[side as usize] = rank;
                request.class = class.try_into().unwrap_or(u16::MAX);
                rank += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use flitwise_engine::Seed;

    use super::*;
    use crate::arbiter::round_robin_rank;

    #[test]
    fn ranks_follow_keys_and_then_turns() {
        for case in 0..2000 {
            let draw = |what: u64, below: u64| Seed(case).child(what).0 % below;
            let (ends, spread) = (1 + draw(0, 1 << (case % 16)), 1 << draw(1, 20));
            let (pointer, base) = (draw(2, ends + 1) as u16, 1 + draw(3, 1 << 40));
            let key =
                |n: u64| if draw(10 + n, 8) == 0 { HOLDER } else { base + draw(20 + n, spread) };
            let turn = |n: u64| {
                let rank = round_robin_rank(draw(30 + n, ends) as usize, pointer);
                if case % 3 == 0 { rank } else { rank << 8 | draw(40 + n, 256) as u32 }
            };
            let keys: Vec<_> = (0..8).map(key).collect();
            let mut requests: Vec<_> =
                (0..8).map(|n| Request::new(0, [0; 2], [turn(n); 2])).collect();
            Ranking::new(ends as usize).apply(Side::Output, &keys, &mut requests);
            for (one, one_key) in requests.iter().zip(&keys) {
                for (other, other_key) in requests.iter().zip(&keys) {
                    assert_eq!(one.class.cmp(&other.class), one_key.cmp(other_key), "case {case}");
                    if (one_key, one.ranks[0]) < (other_key, other.ranks[0]) {
                        assert!(one.ranks[1] < other.ranks[1], "case {case}");
                    }
                }
            }
        }
    }

    /// Ranks two requests, of which round-robin favours the first. Returns whether that wins, and
    /// the classes.
    fn ranked(ends: usize, keys: [u64; 2]) -> (bool, [u16; 2]) {
        let turns = [0, round_robin_rank(0, 1) << 8 | 0xff];
        let mut requests = turns.map(|turn| Request::new(0, [0; 2], [turn; 2]));
        Ranking::new(ends).apply(Side::Input, &keys, &mut requests);
        (requests[0].ranks[0] < requests[1].ranks[0], requests.map(|request| request.class))
    }

    #[test]
    fn keys_are_sorted_only_once_their_difference_outgrows_its_field() {
        for (ends, bits) in [(2, 16), (128, 16), (129, 15), (512, 14), (1 << 15, 8)] {
            let most = (1 << bits) - 1;
            for least in [1, 1 << 32, u64::MAX - most] {
                assert_eq!(ranked(ends, [least + (most - 1), least]), (false, [most as u16, 1]));
                assert_eq!(ranked(ends, [least + most, least]), (false, [1, 0]));
            }
        }
    }

    #[test]
    fn a_holder_beats_the_least_and_the_greatest_key() {
        for key in [1, u64::MAX] {
            assert_eq!(ranked(4, [key, HOLDER]), (false, [1, 0]));
        }
        assert_eq!(ranked(4, [HOLDER; 2]), (true, [0; 2]));
    }

    #[test]
    fn ranks_stay_apart_when_classes_run_out() {
        let keys: Vec<_> = (1..=(1 << 16) + 2).collect();
        let mut requests = vec![Request::new(0, [0; 2], [0; 2]); keys.len()];
        Ranking::new(1 << 15).apply(Side::Input, &keys, &mut requests);
        let last: Vec<_> = requests[65_534..].iter().map(|it| (it.ranks[0], it.class)).collect();
        assert_eq!(last, [(65_534, 65_534), (65_535, 65_535), (65_536, 65_535), (65_537, 65_535)]);
    }
}
