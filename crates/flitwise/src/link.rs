//! Links, and the rules by which trains pass resources.

use flitwise_engine::{Clock, Ticks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{LinkKind, VcSet};

/// How many flits pass a resource under one grant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Switching {
    /// One flit, with a new arbitration for the next (wormhole).
    Flit,
    /// One flit, but the winner keeps its priority until its tail or until it stalls.
    WinnerTakeAll,
    /// The whole packet, once all of it fits (virtual cut-through).
    Packet,
    /// All flits of the packet that are announced and have credits.
    #[default]
    Train,
}

impl Switching {
    /// The most flits that a grant may move into `room`; zero if it must wait.
    #[inline(always)]
    pub fn allowance(self, room: u32, packet_flits: impl FnOnce() -> u16) -> u32 {
        match self {
            Self::Flit | Self::WinnerTakeAll => room.min(1),
            Self::Packet if room < packet_flits().into() => 0,
            Self::Packet | Self::Train => room,
        }
    }

    /// The most flits that a grant may move into room that the whole packet has already.
    #[inline(always)]
    pub fn longest_train(self) -> u32 {
        self.allowance(u32::MAX, || 0)
    }

    /// Where a round-robin pointer goes after `winner` has sent a train.
    #[inline(always)]
    pub fn pointer_after(self, winner: usize, sent_tail: bool) -> usize {
        winner + usize::from(sent_tail | (self != Self::WinnerTakeAll))
    }

    /// The fewest flits that a VC must be able to hold, so that any packet gets through it.
    pub fn least_room(self, packet_flits: u32) -> u32 {
        if self == Self::Packet { packet_flits } else { 1 }
    }
}

/// When a train's credits, which travel as one message, leave the buffer that it drains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CreditReturn {
    /// With the first flit, or as soon after it as the sender can no longer overrun the buffer.
    FirstFlit,
    /// With the last flit.
    LastFlit,
}

impl CreditReturn {
    /// When the room of a train counts, for a writer that needs `period` for each flit.
    #[inline(always)]
    pub fn time(self, train: Passage, period: Ticks) -> Ticks {
        match self {
            Self::FirstFlit => train.paced_start(period),
            Self::LastFlit => train.last,
        }
    }
}

/// The times at which a train's first and last flits pass some point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    /// The train's length.
    pub flits: u16,
    /// The time of the first flit.
    pub first: Ticks,
    /// The time of the last flit.
    pub last: Ticks,
}

impl Passage {
    /// Flits that follow each other at `period` from `first` on.
    #[inline(always)]
    pub fn paced(flits: u16, first: Ticks, period: Ticks) -> Self {
        Self { flits, first, last: first + period * u64::from(flits - 1) }
    }

    /// When flits have crossed a stage that is granted to them at `start` and takes a cycle of
    /// `clock` for each, given the arrival of the last. The stage is busy until the last has.
    #[inline(always)]
    pub fn through_stage(clock: Clock, start: Ticks, flits: u16, last_arrival: Ticks) -> Self {
        let unhindered = Self::paced(flits, start + clock.period(), clock.period());
        Self { last: unhindered.last.max(clock.ceil(last_arrival) + clock.period()), ..unhindered }
    }

    /// The earliest start of a run of the same flits at `period` that overtakes none of these.
    #[inline(always)]
    fn paced_start(self, period: Ticks) -> Ticks {
        self.first.max(self.last.saturating_sub(period * u64::from(self.flits - 1)))
    }

    /// The same, `delay` later.
    #[inline(always)]
    pub fn delayed(self, delay: Ticks) -> Self {
        Self { flits: self.flits, first: self.first + delay, last: self.last + delay }
    }
}

/// The links of one class, or a typical link of one kind.
#[derive(Clone, Copy, Debug)]
pub struct LinkSpec {
    /// The kind's name.
    pub name: &'static str,
    /// The kind.
    pub kind: LinkKind,
    /// One edge for each flit.
    pub clock: Clock,
    /// The one-way latency.
    pub latency: Ticks,
    /// That of the other direction, in whole cycles, as a credit acts on an edge.
    pub(crate) credit_latency: Ticks,
    /// The flight of a flit and of its credit. For a kind, as many cycles as on its roomiest link.
    pub(crate) round_trip: Ticks,
    /// The number of VCs.
    pub vcs: u32,
    /// The VCs by which traffic enters the network, if later hops have others on this link.
    pub entry_vcs: VcSet,
    /// The VCs of speculative packets, if they have any: a second set above the first.
    pub speculative_vcs: VcSet,
}

impl LinkSpec {
    /// When flits that are `ready` enter the wire, which is free from `free_at`. The link starts
    /// late enough to send them without gaps.
    #[inline(always)]
    pub fn departure(&self, ready: Passage, free_at: Ticks) -> Passage {
        let start = self.clock.ceil(ready.paced_start(self.clock.period()).max(free_at));
        Passage::paced(ready.flits, start, self.clock.period())
    }

    /// The same, and keeps the wire until they have all entered it.
    #[inline(always)]
    pub fn book(&self, ready: Passage, free_at: &mut Ticks) -> Passage {
        let departure = self.departure(ready, *free_at);
        *free_at = departure.last + self.clock.period();
        departure
    }

    /// From the start of a flit's transmission to its arrival.
    #[inline(always)]
    pub fn flight(&self) -> Ticks {
        self.clock.period() + self.latency
    }

    /// When a credit that is ready at `time` reaches the other end.
    #[inline(always)]
    pub fn credit_arrival(&self, time: Ticks) -> Ticks {
        self.clock.ceil(time) + self.credit_latency
    }

    /// Flits that the link sends during a round trip and a further `delay`.
    pub fn round_trip_flits(&self, delay: Ticks) -> u32 {
        let flits = (self.round_trip + delay).0.div_ceil(self.clock.period().0);
        flits.min(1 << 24) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fast_stage_waits_for_the_last_flit() {
        let core = Clock::new(Ticks(10));
        let waiting = Passage::through_stage(core, Ticks(100), 4, Ticks(0));
        assert_eq!((waiting.first, waiting.last), (Ticks(110), Ticks(140)));
        let arriving = Passage::through_stage(core, Ticks(100), 4, Ticks(139));
        assert_eq!((arriving.first, arriving.last), (Ticks(110), Ticks(150)));
    }

    #[test]
    fn credits_never_count_before_their_flits_have_left() {
        let slow = Passage::paced(5, Ticks(100), Ticks(40));
        assert_eq!(CreditReturn::FirstFlit.time(slow, Ticks(50)), Ticks(100));
        assert_eq!(CreditReturn::FirstFlit.time(slow, Ticks(10)), Ticks(220));
        assert_eq!(CreditReturn::LastFlit.time(slow, Ticks(10)), Ticks(260));
    }
}
