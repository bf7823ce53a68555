//! Messages that wait in an endpoint.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::iter::successors;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use slab::Slab;

use crate::ids::{MAX_CLASSES, TrafficClass};
use crate::network::{Network, QueueOrder};
use crate::packet::{Flags, Packet};
use crate::protocol::Outgoing;
use crate::units::Units;

/// What is left to send of one message.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub(super) created: Ticks,
    pub(super) bytes_left: u64,
    pub(super) destination: u32,
    pub(super) number: u32,
    pub(super) packets_sent: u32,
    pub(super) job: u8,
}

impl Pending {
    #[inline(always)]
    fn next_bytes(&self, units: &Units) -> u64 {
        self.bytes_left.min(units.packet_bytes().into())
    }

    #[inline(always)]
    fn class(&self) -> TrafficClass {
        Packet::class_of(self.number)
    }

    /// Tells its queue from the others.
    #[inline(always)]
    fn queue(&self) -> u32 {
        Packet::message_number(self.destination, self.class())
    }

    /// Its next packet, as far as protocols must know it to let it go.
    #[inline(always)]
    pub(super) fn next(&self, network: &Network) -> Outgoing {
        let units = network.units_of(self.job);
        let flits = units.flits_of_packet(self.next_bytes(units) as u32) as u16;
        Outgoing { destination: self.destination, class: self.class(), flits }
    }

    #[inline(always)]
    pub(super) fn is_one_packet(&self, network: &Network) -> bool {
        self.bytes_left <= network.units_of(self.job).packet_bytes().into()
    }

    /// Cuts off that packet.
    #[inline(always)]
    pub(super) fn cut(&mut self, source: u32, network: &Network) -> Packet {
        let units = network.units_of(self.job);
        let (bytes, flits) = (self.next_bytes(units), self.next(network).flits);
        let is_last = bytes == self.bytes_left;
        let flits_left = if is_last { flits.into() } else { units.flits_of(self.bytes_left) };
        let packet = Packet {
            created: self.created,
            source,
            destination: self.destination,
            message: self.number,
            index: self.packets_sent,
            bytes: bytes as u32,
            flits,
            job: self.job,
            scratch: flits_left.min(u32::MAX.into()) as u32,
            flags: if is_last { Flags::LAST } else { Flags::default() },
            ..Packet::default()
        };
        self.bytes_left -= u64::from(packet.bytes);
        self.packets_sent = self.packets_sent.wrapping_add(1);
        packet
    }
}

/// Only destinations with something to send take any room.
pub(super) struct SendQueues {
    order: QueueOrder,
    /// The first message of each queue, in order of turn; or in other orders, the one being sent.
    fronts: VecDeque<Pending>,
    /// For each queue in `fronts`, the first and last of the messages behind that one.
    behind: FxHashMap<u32, Option<(usize, usize)>>,
    /// Those messages, each with the key of the next.
    later: Slab<(Pending, usize)>,
    /// The messages of each class.
    waiting: [u32; MAX_CLASSES],
}

impl SendQueues {
    pub(super) fn new(order: QueueOrder) -> Self {
        let (fronts, behind, later, waiting) = Default::default();
        Self { order, fronts, behind, later, waiting }
    }

    /// Forgets all messages but those to `keep`.
    pub(super) fn retain(&mut self, keep: impl Fn(&Pending) -> bool) {
        let Self { fronts, behind, later, .. } = std::mem::replace(self, Self::new(self.order));
        let queue = |front: Pending| {
            let keys = behind.get(&front.queue()).copied().flatten().map(|(first, last)| {
                let later = &later;
                successors(Some(first), move |&key| (key != last).then(|| later[key].1))
            });
            [front].into_iter().chain(keys.into_iter().flatten().map(|key| later[key].0))
        };
        fronts.into_iter().flat_map(queue).filter(keep).for_each(|message| self.push(message));
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.fronts.len() + self.later.len()
    }

    #[inline(always)]
    pub(super) fn len_of(&self, class: TrafficClass) -> usize {
        self.waiting[class.index() % MAX_CLASSES] as usize
    }

    pub(super) fn oldest(&self) -> Ticks {
        self.fronts.iter().map(|message| message.created).fold(Ticks::NEVER, Ticks::min)
    }

    /// Whether a further message could change what is sent next.
    #[inline]
    pub(super) fn looks_further(&self) -> bool {
        self.order == QueueOrder::PerDestination || self.fronts.is_empty()
    }

    #[inline]
    pub(super) fn push(&mut self, message: Pending) {
        self.waiting[message.class().index()] += 1;
        if self.order == QueueOrder::PerDestination {
            match self.behind.entry(message.queue()) {
                Entry::Vacant(vacant) => drop(vacant.insert(None)),
                Entry::Occupied(queue) => {
                    let key = self.later.insert((message, 0));
                    match queue.into_mut() {
                        Some((_, last)) => self.later[std::mem::replace(last, key)].1 = key,
                        empty => *empty = Some((key, key)),
                    }
                    return;
                }
            }
        }
        self.fronts.push_back(message);
    }

    /// Takes out the first message whose turn it is and that is `admitted`.
    #[inline]
    pub(super) fn begin_turn(&mut self, admitted: impl FnMut(&Pending) -> bool) -> Option<Pending> {
        let queues = if self.order == QueueOrder::PerDestination { usize::MAX } else { 1 };
        match self.fronts.iter().take(queues).position(admitted)? {
            0 => self.fronts.pop_front(),
            position => self.fronts.remove(position),
        }
    }

    /// Puts back what is left of that message, or else moves up the one behind it.
    #[inline]
    pub(super) fn end_turn(&mut self, message: Pending) {
        self.waiting[message.class().index()] -= u32::from(message.bytes_left == 0);
        match (self.order, message.bytes_left) {
            (QueueOrder::Single | QueueOrder::PerJob | QueueOrder::None, 0) => {}
            (QueueOrder::Single | QueueOrder::PerJob | QueueOrder::None, _) => {
                self.fronts.push_front(message)
            }
            (QueueOrder::PerDestination, 0) => {
                if let Some(Some((first, last))) = self.behind.remove(&message.queue()) {
                    let (next, second) = self.later.remove(first);
                    self.behind.insert(next.queue(), (first != last).then_some((second, last)));
                    self.fronts.push_back(next);
                }
            }
            (QueueOrder::PerDestination, _) => self.fronts.push_back(message),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers of the messages that send each packet, given each one's destination and packets.
    fn turns(order: QueueOrder, messages: &[(u32, u64)], blocked: u32) -> Vec<u32> {
        let mut queues = SendQueues::new(order);
        for (number, &(destination, bytes_left)) in (0..).zip(messages) {
            queues.push(Pending {
                created: Ticks::ZERO,
                bytes_left,
                destination,
                number,
                packets_sent: 0,
                job: 0,
            });
        }
        let turn = || {
            let mut message = queues.begin_turn(|message| message.destination != blocked)?;
            message.bytes_left -= 1;
            queues.end_turn(message);
            Some(message.number)
        };
        std::iter::from_fn(turn).collect()
    }

    #[test]
    fn destinations_take_turns_by_packet() {
        let messages = [(7, 2), (7, 1), (8, 3), (7, 1)];
        assert_eq!(turns(QueueOrder::PerDestination, &messages, 0), [0, 2, 0, 2, 1, 2, 3]);
        assert_eq!(turns(QueueOrder::Single, &messages, 0), [0, 0, 1, 2, 2, 2, 3]);
    }

    #[test]
    fn a_blocked_destination_holds_up_only_its_own_queue() {
        let messages = [(7, 1), (8, 2)];
        assert_eq!(turns(QueueOrder::PerDestination, &messages, 7), [1, 1]);
        assert!(turns(QueueOrder::Single, &messages, 7).is_empty());
    }
}
