//! The dedicated network for bookkeeping between inputs and stashes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use flitwise_engine::Ticks;

use super::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Message {
    /// To an input: the packet that it has sent to the stash is here.
    Located(Location),
    /// To a stash: free this place.
    Delete(Location),
    /// To a stash: send this packet through the switch again.
    Retrieve(Location),
}

/// Every message takes the same time, and then waits until an `interval` after the one before.
pub(super) struct SideBand {
    latency: Ticks,
    interval: Ticks,
    free_at: Ticks,
    under_way: BinaryHeap<Reverse<(Ticks, Message)>>,
}

impl SideBand {
    pub(super) fn new(latency: Ticks, interval: Ticks) -> Self {
        Self { latency, interval, free_at: Ticks::ZERO, under_way: BinaryHeap::new() }
    }

    #[inline]
    pub(super) fn send(&mut self, message: Message, time: Ticks) {
        self.under_way.push(Reverse((time + self.latency, message)));
    }

    #[inline]
    pub(super) fn next_delivery(&self) -> Ticks {
        self.under_way.peek().map_or(Ticks::NEVER, |next| next.0.0.max(self.free_at))
    }

    #[inline]
    pub(super) fn receive(&mut self, now: Ticks) -> Option<Message> {
        let delivery = Some(self.next_delivery()).filter(|&time| time <= now)?;
        self.free_at = delivery + self.interval;
        self.under_way.pop().map(|next| next.0.1)
    }
}
