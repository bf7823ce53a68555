//! What the routers of a rack keep, packed so that a hop touches few cache lines.

use flitwise_engine::{Table, Ticks};

use crate::arbiter::{Claim, Merit, Side};
use crate::ids::VcSet;
use crate::site::rack::{Lane, Line, Ticket, VcBits, Wire};

pub(super) const INPUT: usize = Side::Input as usize;
pub(super) const OUTPUT: usize = Side::Output as usize;
pub(super) const NOBODY: Lane = Lane::MAX;

/// How lanes and gates are numbered.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) vc_bits: VcBits,
    /// The gates of each port.
    pub(super) speedup: usize,
}

impl Shape {
    /// The gate with the output of a lane's port.
    #[inline(always)]
    pub(super) fn exit_of(self, lane: Lane) -> usize {
        self.vc_bits.port(lane) * self.speedup
    }
}

/// By input VC, what the arbiters of VCs and of the crossbar make of its packet. Empty unless keys
/// count.
pub(super) struct Keys(pub(super) Table<[u64; 2]>);

impl Keys {
    #[inline(always)]
    pub(super) fn of<M: Merit>(&self, lane: Lane) -> [u64; 2] {
        if M::HAS_KEY { self.0[lane] } else { [0; 2] }
    }
}

/// How far the packet at the front of an input VC has come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    #[default]
    New,
    /// It has no route that lasts.
    Unrouted,
    WantsVc,
    /// It has its output VC, and its head is still here.
    Granted,
    Sending,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct InputVc {
    /// When its last train has left.
    pub(super) free_at: Ticks,
    /// The packets that have no output VC yet.
    pub(super) packets: Line,
    /// Those of all trains that have begun to arrive.
    pub(super) flits: u16,
    /// Those of the packet that has an output VC, arrived or not.
    pub(super) unsent: u16,
    /// Its output VC; or until it has one, the first of its output.
    pub(super) output: Lane,
    /// Those that its route allows.
    pub(super) vcs: u16,
    /// The output VC that it would rather have next.
    pub(super) vc_pointer: Lane,
    /// The gate by which it enters the crossbar.
    pub(super) entrance: u16,
    /// The next input VC that sleeps at the same output.
    pub(super) next_sleeper: Lane,
    pub(super) progress: Progress,
}

impl InputVc {
    pub(super) fn new(entrance: usize) -> Self {
        Self { entrance: entrance as u16, ..Self::default() }
    }

    /// Notes the route of its first packet, which has so many `flits`.
    #[inline(always)]
    pub(super) fn aim(&mut self, output: usize, vcs: VcSet, flits: u16, progress: Progress) {
        (self.output, self.vcs) = (output as Lane, vcs.0 as u16);
        (self.unsent, self.progress) = (flits, progress);
    }
}

#[repr(align(16))]
pub(super) struct OutputVc<M> {
    pub(super) claim: Claim<M>,
    /// The one that has it.
    pub(super) packet: Ticket,
    /// Of the buffer beyond.
    pub(super) room: u16,
    pub(super) capacity: u16,
    /// The input VC that it would rather serve next.
    pub(super) pointer: Lane,
    /// The input VC that sleeps until a credit comes.
    pub(super) sleeper: Lane,
}

impl<M: Merit> OutputVc<M> {
    pub(super) fn new(capacity: u16) -> Self {
        let (claim, packet) = (Claim::default(), Ticket::NONE);
        Self { claim, packet, room: capacity, capacity, pointer: 0, sleeper: NOBODY }
    }

    /// Whether the buffer beyond is, as far as it knows.
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.room == self.capacity
    }
}

/// An input of the crossbar. A port's first has its output too.
#[repr(align(64))]
pub(super) struct Gate<M> {
    /// By [`Side`]: when the last train has crossed, the arbiter, and the
    /// gate that this would rather serve next.
    pub(super) free_at: [Ticks; 2],
    pub(super) claims: [Claim<M>; 2],
    pub(super) pointers: [u16; 2],
    /// Decides between input VCs that want the same output, by the low byte of their lanes. Those
    /// of one port never straddle a multiple of 256.
    pub(super) vc_pointer: u8,
    /// The requests for its output's VCs in this cycle.
    pub(super) suitors: u8,
    pub(super) exit: Exit,
    pub(super) wire: Wire,
}

#[derive(Clone, Copy)]
pub(super) struct Exit {
    /// The VCs whose packets' tails have no grant yet, and that of a tail that is crossing.
    pub(super) held: u16,
    pub(super) leaving: u16,
    /// The first of the input VCs that sleep until it frees a VC.
    pub(super) sleepers: Lane,
}

impl<M: Merit> Gate<M> {
    pub(super) fn new(wire: Wire) -> Self {
        let exit = Exit { held: 0, leaving: 0, sleepers: NOBODY };
        let (free_at, claims, pointers) = Default::default();
        Self { free_at, claims, pointers, vc_pointer: 0, suitors: 0, exit, wire }
    }

    /// The VCs of its output that packets have.
    #[inline(always)]
    pub(super) fn taken_vcs(&self, now: Ticks) -> u16 {
        self.exit.held | (self.exit.leaving * u16::from(self.free_at[OUTPUT] > now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_record_straddles_cache_lines() {
        let sizes = [size_of::<InputVc>(), size_of::<OutputVc<u32>>(), size_of::<Gate<u32>>()];
        assert_eq!(sizes, [32, 16, 64]);
    }
}
