//! One switch's instance of an allocator, with the arbiters on both its sides.

use std::sync::Arc;

use flitwise_engine::Seed;

use super::ranking::{HOLDER, Ranking};
use super::{Allocator, Arbiter, Arbiters, Bid, Matrix, Moment, Request, Side, Verdict};
use crate::packet::Packet;

/// The owner of a request is a *lane*: a queue, whose front packet it must have [met](Self::meet).
pub(crate) struct Matcher {
    sides: [Arbiters; 2],
    fronts: Fronts,
    ranking: Ranking,
    matrix: Matrix,
}

/// What is kept of the packet at the front of each lane.
enum Fronts {
    /// Its key, where that follows from the packet alone.
    Keys(Box<[u64]>),
    Packets(Box<[Packet]>),
}

impl Matcher {
    /// For so many inputs and outputs.
    pub(crate) fn new(rule: &Arc<dyn Arbiter>, ends: [usize; 2], lanes: usize, seed: Seed) -> Self {
        let size = ends[0].max(ends[1]);
        Self {
            sides: [0, 1].map(|side| Arbiters::new(rule, ends[side], seed.child(side as u64))),
            fronts: match rule.may_take_notes() {
                true => Fronts::Packets(vec![Packet::default(); lanes].into()),
                false => Fronts::Keys(vec![0; lanes].into()),
            },
            ranking: Ranking::new(size),
            matrix: Matrix { size: size as u32, state: 0 },
        }
    }

    /// Learns of the packet that has come to the front of a lane.
    #[inline]
    pub(crate) fn meet(&mut self, lane: usize, packet: &Packet, moment: Moment) {
        match &mut self.fronts {
            Fronts::Keys(keys) => {
                let bid = Bid { arbiter: 0, requester: 0, lane, packet };
                keys[lane] = self.sides[0].rules_key(bid, moment);
            }
            Fronts::Packets(packets) => packets[lane] = *packet,
        }
    }

    /// Whether one lane's requests may have different keys, with no arbiter held.
    #[inline(always)]
    pub(crate) fn tells_outputs_apart(&self) -> bool {
        matches!(self.fronts, Fronts::Packets(_))
    }

    #[inline(always)]
    fn bid<'a>(side: usize, request: &Request, packets: &'a [Packet]) -> Bid<'a> {
        let [arbiter, requester] = [side, 1 - side].map(|side| request.ends[side] as usize);
        let lane = request.owner as usize;
        Bid { arbiter, requester, lane, packet: &packets[lane] }
    }

    /// What the arbiter on one side makes of a request; the lowest wins.
    #[inline(always)]
    pub(crate) fn key(&self, side: Side, request: &Request, moment: Moment) -> u64 {
        let (side, lane) = (side as usize, request.owner as usize);
        match &self.fronts {
            Fronts::Keys(_) if self.sides[side].is_held(request.ends[side] as usize, lane) => {
                HOLDER
            }
            Fronts::Keys(keys) => keys[lane],
            Fronts::Packets(packets) => {
                self.sides[side].key(Self::bid(side, request, packets), moment)
            }
        }
    }

    /// Decides on requests whose ranks are those of round-robin.
    pub(crate) fn allocate(
        &mut self,
        allocator: &dyn Allocator,
        requests: &mut [Request],
        (keys, table): (&mut Vec<u64>, &mut Vec<[u64; 2]>),
        moment: Moment,
    ) {
        for side in [Side::Input, Side::Output] {
            keys.clear();
            keys.extend(requests.iter().map(|request| self.key(side, request, moment)));
            self.ranking.apply(side, keys, requests);
        }
        allocator.allocate(requests, table, &mut self.matrix);
    }

    /// Moves both arbiters on from a winner, which may have `more` of its packet to send.
    #[inline]
    pub(crate) fn record(&mut self, winner: &Request, more: bool, moment: Moment) {
        for (side, arbiters) in self.sides.iter_mut().enumerate() {
            arbiters.hold(winner.ends[side] as usize, winner.owner as usize, more, moment);
            if winner.verdict == Verdict::Granted
                && let Fronts::Packets(packets) = &self.fronts
            {
                arbiters.move_on(Self::bid(side, winner, packets), moment);
            }
        }
    }
}
