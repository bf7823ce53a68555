//! The state of a switch's arbiters, beyond the round-robin pointers that it keeps itself.

use std::sync::Arc;

use flitwise_engine::Seed;
use rustc_hash::FxHashMap;

use super::ranking::HOLDER;
use super::{Arbiter, Contender, Moment};
use crate::link::Switching;
use crate::packet::Packet;

const NOBODY: u32 = u32::MAX;

/// A packet's claim on one arbiter of a bank.
#[derive(Clone, Copy)]
pub(crate) struct Bid<'a> {
    pub(crate) arbiter: usize,
    pub(crate) requester: usize,
    /// The queue that holds the packet. Several may share a requester.
    pub(crate) lane: usize,
    pub(crate) packet: &'a Packet,
}

/// Like arbiters of one switch, such as one for each output.
pub(crate) struct Arbiters {
    rule: Arc<dyn Arbiter>,
    seed: Seed,
    /// By arbiter and requester. Few of the pairs ever meet, and most rules note nothing.
    notes: FxHashMap<[u32; 2], u64>,
    /// Under `winner_take_all`, the lane that each arbiter has served and whose tail is to come.
    holders: Box<[u32]>,
}

impl Arbiters {
    pub(crate) fn new(rule: &Arc<dyn Arbiter>, count: usize, seed: Seed) -> Self {
        let holders = vec![NOBODY; count].into();
        Self { rule: rule.clone(), seed, notes: FxHashMap::default(), holders }
    }

    /// The same, or none if round-robin pointers are all that the rule needs.
    pub(crate) fn unless_round_robin(
        rule: &Arc<dyn Arbiter>,
        count: usize,
        seed: Seed,
    ) -> Option<Self> {
        (!rule.is_round_robin()).then(|| Self::new(rule, count, seed))
    }

    #[inline(always)]
    fn contender<'a>(&self, bid: Bid<'a>, moment: Moment<'a>) -> Contender<'a> {
        let [arbiter, requester] = [bid.arbiter as u32, bid.requester as u32];
        let note = self.notes.get(&[arbiter, requester]).copied().unwrap_or(0);
        let Moment { now, network } = moment;
        Contender { packet: bid.packet, requester, note, now, network, seed: self.seed, arbiter }
    }

    /// The lowest wins.
    #[inline]
    pub(crate) fn key(&self, bid: Bid, moment: Moment) -> u64 {
        if self.is_held(bid.arbiter, bid.lane) { HOLDER } else { self.rules_key(bid, moment) }
    }

    #[inline(always)]
    pub(super) fn is_held(&self, arbiter: usize, lane: usize) -> bool {
        self.holders[arbiter] == lane as u32
    }

    /// The key of a bid that does not hold its arbiter.
    #[inline]
    pub(super) fn rules_key(&self, bid: Bid, moment: Moment) -> u64 {
        self.rule.key(&self.contender(bid, moment)).saturating_add(1)
    }

    /// Under `winner_take_all`, keeps an arbiter for a lane that has `more` of its packet to send.
    #[inline]
    pub(crate) fn hold(&mut self, arbiter: usize, lane: usize, more: bool, moment: Moment) {
        if moment.network.pace.switching == Switching::WinnerTakeAll {
            self.holders[arbiter] = if more { lane as u32 } else { NOBODY };
        }
    }

    /// Lets the rule take note of a winner.
    #[inline]
    pub(crate) fn move_on(&mut self, winner: Bid, moment: Moment) {
        let winner = self.contender(winner, moment);
        if let Some(note) = self.rule.note(&winner) {
            self.notes.insert([winner.arbiter, winner.requester], note);
        }
    }
}
