//! The dedicated network for bookkeeping between end ports and stashes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use flitwise_engine::Ticks;

use super::pool::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Message {
    /// To an end port: the copy of the packet that it tracks under `tag` is stored.
    Located { tag: u32, location: Location },
    /// To a stash: free this copy.
    Delete(Location),
    /// To a stash: send this copy through the switch again.
    Retrieve(Location),
}

/// Every message takes the same time, and none waits for another.
pub(super) struct SideBand {
    latency: Ticks,
    under_way: BinaryHeap<Reverse<(Ticks, Message)>>,
}

impl SideBand {
    pub(super) fn new(latency: Ticks) -> Self {
        Self { latency, under_way: BinaryHeap::new() }
    }

    /// Returns when the message arrives.
    #[inline]
    pub(super) fn send(&mut self, message: Message, time: Ticks) -> Ticks {
        self.under_way.push(Reverse((time + self.latency, message)));
        time + self.latency
    }

    #[inline]
    pub(super) fn receive(&mut self, now: Ticks) -> Option<Message> {
        let &Reverse((_, message)) = self.under_way.peek().filter(|next| next.0.0 <= now)?;
        self.under_way.pop();
        Some(message)
    }
}
