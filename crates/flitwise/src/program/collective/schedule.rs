//! One rank's messages in one collective, made a round at a time.

use std::sync::Arc;

use super::phase::{Action, Blocks, Phase, Seat};
use super::{Algorithm, Collective, Operation, Sizes};

/// A message of a round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exchange {
    /// By its number in the whole job.
    pub(crate) peer: u32,
    /// None if it is received.
    pub(crate) bytes: Option<u64>,
}

/// A round begins when all messages of the one before have ended at this rank.
#[derive(Debug)]
pub(crate) struct Schedule {
    pub(crate) collective: Arc<Collective>,
    pub(super) seat: Seat,
    phases: &'static [Phase],
    in_phase: u32,
    /// The rounds that have been made. All ranks count them alike.
    pub(crate) rounds: u32,
}

impl Schedule {
    /// The `rank` must be a member, and the operation have the `algorithm`.
    pub(crate) fn new(collective: Arc<Collective>, algorithm: Algorithm, rank: u32) -> Self {
        let Collective { operation, ref group, root, .. } = *collective;
        let (ranks, position) = (group.size(), group.position(rank).expect("a member calls"));
        let mut seat = Seat { rank: (position + ranks - root) % ranks, ranks, blocks: ranks };
        if algorithm == Algorithm::Rabenseifner && operation != Operation::ReduceScatter {
            seat.blocks = seat.core();
        }
        let phases = operation.phases(algorithm).expect("the algorithm has been checked");
        Self { collective, seat, phases, in_phase: 0, rounds: 0 }
    }

    /// Shows `out` the next round, which may be empty. Returns false if there is none.
    pub(super) fn next_moves(&mut self, out: &mut dyn FnMut(&Self, Action, u32, Blocks)) -> bool {
        while let Some((&phase, later)) = self.phases.split_first() {
            if self.in_phase < phase.rounds(self.seat) {
                phase.round(self.seat, self.in_phase, &mut |action, peer, blocks| {
                    out(self, action, peer, blocks);
                });
                (self.in_phase, self.rounds) = (self.in_phase + 1, self.rounds + 1);
                return true;
            }
            (self.phases, self.in_phase) = (later, 0);
        }
        false
    }

    /// Fills an empty `round` with the next that has messages for this rank, if there is one.
    pub(crate) fn next_round(&mut self, round: &mut Vec<Exchange>) {
        while round.is_empty()
            && self.next_moves(&mut |it, action, peer, blocks| {
                let bytes = it.bytes(blocks);
                if bytes > 0 || matches!(it.collective.sizes, Sizes::Alike(_)) {
                    let peer = it.collective.group.rank(it.position(peer) as u32);
                    round.push(Exchange { peer, bytes: (action == Action::Send).then_some(bytes) });
                }
            })
        {}
    }

    fn position(&self, from_root: u32) -> usize {
        ((from_root + self.collective.root) % self.seat.ranks) as usize
    }

    pub(super) fn bytes(&self, blocks: Blocks) -> u64 {
        let (operation, ranks) = (self.collective.operation, self.seat.ranks);
        match (&self.collective.sizes, blocks) {
            _ if operation == Operation::Barrier => 0,
            (Sizes::Alike(bytes), Blocks::From(_)) => *bytes,
            (Sizes::Alike(bytes), Blocks::WithBit(bit)) => {
                let count = ranks / (2 * bit) * bit + (ranks % (2 * bit)).saturating_sub(bit);
                bytes * u64::from(count)
            }
            (Sizes::Alike(bytes), Blocks::Run { count, .. }) if operation.has_blocks() => {
                bytes * u64::from(count)
            }
            (Sizes::Alike(bytes), Blocks::Run { first, count }) => {
                let before =
                    |it| u128::from(*bytes) * u128::from(it) / u128::from(self.seat.blocks);
                (before(first + count) - before(first)) as u64
            }
            (Sizes::Blocks(sizes) | Sizes::Exchanged(sizes, _), Blocks::Run { first, count }) => {
                (first..first + count).map(|block| sizes[self.position(block)]).sum()
            }
            (Sizes::Exchanged(_, received), Blocks::From(peer)) => received[self.position(peer)],
            _ => unreachable!("blocks of unknown size are not forwarded"),
        }
    }
}
