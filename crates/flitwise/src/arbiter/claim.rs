//! An arbiter that decides in two passes over all requests, without a branch.

use std::hint::select_unpredictable;

/// What a request is worth to one arbiter. The lowest wins.
pub(crate) trait Merit: Copy + Default + Ord + Send + 'static {
    /// Worse than any request.
    const NONE: Self;
    /// Whether keys count, or only round-robin.
    const HAS_KEY: bool;

    /// From an [arbiter's key](super::Arbiter::key), and the turn that decides between equal keys.
    fn new(key: u64, turn: u32) -> Self;
}

impl Merit for u32 {
    const NONE: Self = Self::MAX;
    const HAS_KEY: bool = false;

    #[inline(always)]
    fn new(_: u64, turn: u32) -> Self {
        turn
    }
}

impl Merit for u128 {
    const NONE: Self = Self::MAX;
    const HAS_KEY: bool = true;

    #[inline(always)]
    fn new(key: u64, turn: u32) -> Self {
        Self::from(key) << 64 | Self::from(turn)
    }
}

/// The best request so far. All requests are [entered](Self::enter), then each asks whether it
/// [has won](Self::redeem). The requests of many arbiters can so share one loop.
#[derive(Clone, Copy)]
pub(crate) struct Claim<M>(M);

impl<M: Merit> Default for Claim<M> {
    fn default() -> Self {
        Self(M::NONE)
    }
}

impl<M: Merit> Claim<M> {
    #[inline(always)]
    pub(crate) fn enter_if(&mut self, wanted: bool, merit: M) {
        self.enter(select_unpredictable(wanted, merit, M::NONE));
    }

    /// No two requests of a round may have the same merit.
    #[inline(always)]
    pub(crate) fn enter(&mut self, merit: M) {
        self.0 = select_unpredictable(merit < self.0, merit, self.0);
    }

    /// Whether this merit has won. The winner leaves the arbiter ready for the next round.
    #[inline(always)]
    pub(crate) fn redeem(&mut self, merit: M) -> bool {
        let has_won = self.0 == merit;
        self.0 = select_unpredictable(has_won, M::NONE, self.0);
        has_won
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_round_has_one_winner_by_key_and_then_by_turn() {
        let mut claim = Claim::<u128>::default();
        for (requests, winner) in [([(5, 1), (4, 9), (4, 7)], 2), ([(8, 0), (9, 0), (8, 1)], 0)] {
            let merits = requests.map(|(key, turn)| u128::new(key, turn));
            claim.enter_if(false, 0);
            merits.iter().for_each(|&merit| claim.enter(merit));
            assert_eq!(merits.map(|merit| claim.redeem(merit)), [0, 1, 2].map(|it| it == winner));
        }
    }

    #[test]
    fn the_worst_request_still_wins_alone_and_no_turn_outweighs_a_key() {
        let (mut claim, worst) = (Claim::default(), u128::new(u64::MAX, u32::MAX));
        claim.enter_if(true, worst);
        assert_eq!([(); 2].map(|()| claim.redeem(worst)), [true, false]);
        assert!(u128::new(u64::MAX - 1, u32::MAX) < u128::new(u64::MAX, 0));
    }

    #[test]
    fn a_narrow_merit_is_the_turn_alone() {
        assert!(u32::new(9, 2) < u32::new(1, 3));
    }
}
