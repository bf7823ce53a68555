//! One switch's instance of an allocator, with the arbiters on both its sides.

use std::sync::Arc;

use flitwise_engine::Seed;

use super::{Allocator, Arbiter, Arbiters, Bid, Matrix, Request, Side, Verdict};
use crate::packet::Packet;
use crate::site::Cycle;

/// Its methods take the `packets` for which requests are made, by their owner.
pub(crate) struct Matcher {
    sides: [Arbiters; 2],
    matrix: Matrix,
    /// Each request's key, round-robin rank and position, packed so that they sort in that order.
    order: Vec<u128>,
}

impl Matcher {
    /// For so many inputs and outputs.
    pub(crate) fn new(rule: &Arc<dyn Arbiter>, ends: [usize; 2], seed: Seed) -> Self {
        Self {
            sides: [0, 1].map(|side| Arbiters::new(rule, ends[side], seed.child(side as u64))),
            matrix: Matrix { size: ends[0].max(ends[1]) as u32, state: 0 },
            order: Vec::new(),
        }
    }

    #[inline(always)]
    fn bid<'a>(side: usize, request: &Request, packets: &'a [Packet]) -> Bid<'a> {
        let [arbiter, requester] = [side, 1 - side].map(|side| request.ends[side] as usize);
        let lane = request.owner as usize;
        Bid { arbiter, requester, lane, packet: &packets[lane] }
    }

    /// What the arbiter on one side makes of a request; the lowest wins.
    #[inline(always)]
    pub(crate) fn key(&self, side: Side, it: &Request, packets: &[Packet], cycle: &Cycle) -> u64 {
        self.sides[side as usize].key(Self::bid(side as usize, it, packets), cycle)
    }

    /// Decides on requests whose ranks are those of round-robin.
    pub(crate) fn allocate(
        &mut self,
        allocator: &dyn Allocator,
        requests: &mut [Request],
        packets: &[Packet],
        table: &mut Vec<[u64; 2]>,
        cycle: &Cycle,
    ) {
        for side in [Side::Input, Side::Output] {
            self.rank(side, requests, packets, cycle);
        }
        allocator.allocate(requests, table, &mut self.matrix);
    }

    /// Keys are too wide for a rank, but their order is all that matters.
    fn rank(&mut self, side: Side, requests: &mut [Request], packets: &[Packet], cycle: &Cycle) {
        self.order.clear();
        for (position, request) in requests.iter().enumerate() {
            let (key, rank) =
                (self.key(side, request, packets, cycle), request.ranks[side as usize]);
            self.order.push(u128::from(key) << 64 | u128::from(rank) << 32 | position as u128);
        }
        self.order.sort_unstable();
        let mut rank = 0;
        for (class, equals) in self.order.chunk_by(|a, b| a >> 64 == b >> 64).enumerate() {
            for &entry in equals {
                let request = &mut requests[entry as u32 as usize];
                request.ranks[side as usize] = rank;
                request.class = class.try_into().unwrap_or(u16::MAX);
                rank += 1;
            }
        }
    }

    /// Moves both arbiters on from a winner, which may have `more` of its packet to send.
    #[inline]
    pub(crate) fn record(
        &mut self,
        winner: &Request,
        more: bool,
        packets: &[Packet],
        cycle: &Cycle,
    ) {
        for (side, arbiters) in self.sides.iter_mut().enumerate() {
            let bid = Self::bid(side, winner, packets);
            arbiters.hold(bid, more, cycle);
            if winner.verdict == Verdict::Granted {
                arbiters.move_on(bid, cycle);
            }
        }
    }
}
