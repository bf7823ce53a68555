//! Messages between sites.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::Arc;

use crate::schedule::Place;
use crate::{Ticks, prefetch};

/// What the sites of one model send each other.
pub trait Messages: 'static {
    /// What links carry.
    type Forward: Send;
    /// The bulky part that some forward messages have. It travels apart, in the same order, so
    /// that the others stay small.
    type Cargo: Send;
    /// What answers forward messages.
    type Backward: Send;
    /// What crosses sites without a link.
    type Signal: Send;
}

/// Time, sender and sequence: the order in which signals are handed over.
type SignalOrder = (Ticks, u32, u64);

/// A signal in a heap, whose top is the first in order.
struct Held<S>(SignalOrder, S);

impl<S> Ord for Held<S> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

impl<S> PartialOrd for Held<S> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<S> PartialEq for Held<S> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<S> Eq for Held<S> {}

/// What links have brought to a site, which must empty all three lists.
pub struct Inbox<M: Messages> {
    /// Forward messages.
    pub forward: Vec<M::Forward>,
    /// The cargo of those that have any.
    pub cargo: Vec<M::Cargo>,
    /// Backward messages.
    pub backward: Vec<M::Backward>,
}

impl<M: Messages> Inbox<M> {
    /// Empties them.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.forward.clear();
        self.cargo.clear();
        self.backward.clear();
    }
}

/// Messages for the sites of another thread, each with its site's index there and its time.
pub(crate) struct Bag<M: Messages> {
    forward: Vec<(u32, Ticks, M::Forward)>,
    cargo: Vec<(u32, M::Cargo)>,
    backward: Vec<(u32, Ticks, M::Backward)>,
    signals: Vec<(u32, SignalOrder, M::Signal)>,
}

impl<M: Messages> Default for Bag<M> {
    fn default() -> Self {
        Self { forward: Vec::new(), cargo: Vec::new(), backward: Vec::new(), signals: Vec::new() }
    }
}

/// One thread's mail room, as the running site sees it.
///
/// The time given with a message is the first at which its receiver may act on it, and must be at
/// least the link's lookahead after the sender's own time.
pub struct Post<M: Messages> {
    partition: u32,
    places: Arc<[Place]>,
    inboxes: Vec<Inbox<M>>,
    signals: Vec<BinaryHeap<Held<M::Signal>>>,
    signals_held: usize,
    signals_sent: u64,
    /// When each site must run next.
    pub(crate) due: Vec<Ticks>,
    pub(crate) outgoing: Vec<Bag<M>>,
    pub(crate) earliest_outgoing: Ticks,
    /// The running site's index in this partition.
    pub(crate) running: usize,
    pub(crate) window_end: Ticks,
}

impl<M: Messages> Post<M> {
    pub(crate) fn new(
        partition: usize,
        partitions: usize,
        sites: usize,
        places: Arc<[Place]>,
    ) -> Self {
        let inbox = |_| Inbox { forward: Vec::new(), cargo: Vec::new(), backward: Vec::new() };
        Self {
            partition: partition as u32,
            places,
            inboxes: (0..sites).map(inbox).collect(),
            signals: (0..sites).map(|_| BinaryHeap::new()).collect(),
            signals_held: 0,
            signals_sent: 0,
            due: vec![Ticks::ZERO; sites],
            outgoing: (0..partitions).map(|_| Bag::default()).collect(),
            earliest_outgoing: Ticks::NEVER,
            running: 0,
            window_end: Ticks::ZERO,
        }
    }

    /// Books a message's time, and returns the receiver's index and, if on another thread, which.
    #[inline(always)]
    fn address(&mut self, site: u32, time: Ticks) -> (u32, Option<usize>) {
        assert!(time >= self.window_end, "a message outran its link's lookahead");
        let Place { partition, index } = self.places[site as usize];
        if partition == self.partition {
            self.book(index, time);
            (index, None)
        } else {
            self.earliest_outgoing = self.earliest_outgoing.min(time);
            (index, Some(partition as usize))
        }
    }

    #[inline(always)]
    fn book(&mut self, index: u32, time: Ticks) {
        let due = &mut self.due[index as usize];
        *due = time.min(*due);
    }

    /// Sends a forward message over a link.
    #[inline(always)]
    pub fn send_forward(&mut self, site: u32, time: Ticks, message: M::Forward) {
        match self.address(site, time) {
            (index, None) => self.inboxes[index as usize].forward.push(message),
            (index, Some(other)) => self.outgoing[other].forward.push((index, time, message)),
        }
    }

    /// Sends the cargo of the forward message that was sent last.
    #[inline(always)]
    pub fn send_cargo(&mut self, site: u32, cargo: M::Cargo) {
        let Place { partition, index } = self.places[site as usize];
        if partition == self.partition {
            self.inboxes[index as usize].cargo.push(cargo);
        } else {
            self.outgoing[partition as usize].cargo.push((index, cargo));
        }
    }

    /// Sends a backward message over a link.
    #[inline(always)]
    pub fn send_backward(&mut self, site: u32, time: Ticks, message: M::Backward) {
        match self.address(site, time) {
            (index, None) => self.inboxes[index as usize].backward.push(message),
            (index, Some(other)) => self.outgoing[other].backward.push((index, time, message)),
        }
    }

    /// Sends a signal from the running site, `sender`, to any site.
    pub fn send_signal(&mut self, sender: u32, site: u32, time: Ticks, signal: M::Signal) {
        self.signals_sent += 1;
        let order = (time, sender, self.signals_sent);
        match self.address(site, time) {
            (index, None) => self.hold_signal(index, order, signal),
            (index, Some(other)) => self.outgoing[other].signals.push((index, order, signal)),
        }
    }

    /// Sends a signal from the running site, `sender`, to itself. The site must wake itself for it.
    pub fn remind(&mut self, sender: u32, time: Ticks, signal: M::Signal) {
        self.signals_sent += 1;
        self.hold_signal(self.running as u32, (time, sender, self.signals_sent), signal);
    }

    fn hold_signal(&mut self, index: u32, order: SignalOrder, signal: M::Signal) {
        self.signals[index as usize].push(Held(order, signal));
        self.signals_held += 1;
    }

    #[inline(always)]
    pub(crate) fn prefetch_inbox(&self, index: usize) {
        if let Some(inbox) = self.inboxes.get(index) {
            prefetch(&inbox.forward[..]);
            prefetch(&inbox.cargo[..]);
            prefetch(&inbox.backward[..]);
        }
    }

    /// The running site's inbox.
    #[inline(always)]
    pub fn inbox(&mut self) -> &mut Inbox<M> {
        &mut self.inboxes[self.running]
    }

    /// The time of the running site's earliest signal.
    #[inline]
    pub fn next_signal_time(&self) -> Ticks {
        if self.signals_held == 0 {
            return Ticks::NEVER;
        }
        self.signals[self.running].peek().map_or(Ticks::NEVER, |Held(order, _)| order.0)
    }

    /// Takes the running site's next signal that is due by `now`, with its sender.
    pub fn take_signal(&mut self, now: Ticks) -> Option<(u32, M::Signal)> {
        let first = self.signals[self.running].peek_mut().filter(|first| first.0.0 <= now)?;
        self.signals_held -= 1;
        let Held((_, sender, _), signal) = PeekMut::pop(first);
        Some((sender, signal))
    }

    /// Sorts another thread's messages into the inboxes.
    pub(crate) fn unpack(&mut self, bag: &mut Bag<M>) {
        for (index, time, message) in bag.forward.drain(..) {
            self.book(index, time);
            self.inboxes[index as usize].forward.push(message);
        }
        for (index, cargo) in bag.cargo.drain(..) {
            self.inboxes[index as usize].cargo.push(cargo);
        }
        for (index, time, message) in bag.backward.drain(..) {
            self.book(index, time);
            self.inboxes[index as usize].backward.push(message);
        }
        for (index, order, signal) in bag.signals.drain(..) {
            self.book(index, order.0);
            self.hold_signal(index, order, signal);
        }
    }
}

#[cfg(test)]
mod tests;
