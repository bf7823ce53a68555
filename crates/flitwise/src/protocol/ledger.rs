//! Keeping track of packets until they are acknowledged, in an endpoint or in its switch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry::Occupied;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use crate::network::Network;
use crate::packet::{Flags, Packet, PacketId};

/// The default time-out, in round trips.
const ROUND_TRIPS: u64 = 4;
/// A packet's time-out doubles with each that it suffers, at most this often.
const MOST_DOUBLINGS: u8 = 3;
/// A slow round trip is forgotten over about this many packets.
const MEMORY: u64 = 256;

/// When a packet whose answer does not come is sent again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timeout {
    /// No packet can vanish.
    Never,
    Fixed(Ticks),
    /// After some times the slowest recent round trip, so that congestion is not taken for loss.
    Measured,
}

/// What becomes of a packet, with its holder's note on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    /// It has arrived, and is struck off.
    Arrived(T),
    /// It must be sent again.
    Resend(T),
    /// It has passed the retry limit, and is struck off.
    Abandoned(T),
}

struct Entry<T> {
    note: T,
    /// Never, while it is not under way.
    sent: Ticks,
    deadline: Ticks,
    failures: u16,
    timeouts: u8,
}

/// The packets whose acknowledgement has not come, each with a note of its holder's.
pub struct Ledger<T> {
    entries: FxHashMap<PacketId, Entry<T>>,
    /// Those that no longer hold stay until they are due.
    deadlines: BinaryHeap<Reverse<(Ticks, PacketId)>>,
    timeout: Timeout,
    retry_limit: u16,
    idle_round_trip: Ticks,
    slowest_round_trip: Ticks,
}

impl<T: Copy> Ledger<T> {
    /// An empty ledger with the network's time-out and retry limit.
    pub fn new(network: &Network) -> Self {
        let rules = network.retransmission;
        Self::with(rules.timeout, rules.retry_limit, network.round_trip)
    }

    fn with(timeout: Timeout, retry_limit: u16, round_trip: Ticks) -> Self {
        Self {
            entries: FxHashMap::default(),
            deadlines: BinaryHeap::new(),
            timeout,
            retry_limit,
            idle_round_trip: round_trip,
            slowest_round_trip: round_trip,
        }
    }

    /// Enters a packet that sets off `now`. Returns its deadline, if it has one.
    #[inline]
    pub fn open(&mut self, id: PacketId, note: T, now: Ticks) -> Option<Ticks> {
        let deadline = Ticks::NEVER;
        self.entries.insert(id, Entry { note, sent: now, deadline, failures: 0, timeouts: 0 });
        if self.timeout == Timeout::Never { None } else { self.start(id, now) }
    }

    /// Notes that a packet sets off again. Returns its deadline, if it has one.
    pub fn start(&mut self, id: PacketId, now: Ticks) -> Option<Ticks> {
        let entry = self.entries.get_mut(&id)?;
        entry.sent = now;
        let timeout = match self.timeout {
            Timeout::Never => return None,
            Timeout::Fixed(timeout) => timeout,
            Timeout::Measured => self.slowest_round_trip * ROUND_TRIPS,
        };
        entry.deadline = now + timeout * (1 << entry.timeouts);
        self.deadlines.push(Reverse((entry.deadline, id)));
        Some(entry.deadline)
    }

    /// Notes that a packet is not under way, so that no time-out is due.
    pub fn suspend(&mut self, id: PacketId) {
        self.entries.entry(id).and_modify(Entry::suspend);
    }

    /// The note on a packet, unless it has been struck off.
    pub fn note(&mut self, id: PacketId) -> Option<&mut T> {
        self.entries.get_mut(&id).map(|entry| &mut entry.note)
    }

    /// Takes an acknowledgement. One that a copy sent earlier has brought about may change nothing.
    #[inline]
    pub fn answer(&mut self, ack: &Packet, now: Ticks) -> Option<Outcome<T>> {
        if !ack.is_positive_ack() {
            let entry = self.entries.get_mut(&ack.id()).filter(|it| it.sent < Ticks::NEVER)?;
            // A refusal shows that the way is open.
            entry.failures = if ack.flags.has(Flags::REFUSED) { 0 } else { entry.failures + 1 };
            return self.retry(ack.id());
        }
        let entry = self.entries.remove(&ack.id())?;
        // After a time-out it is not known which copy has been answered.
        if entry.timeouts == 0 && entry.sent <= now {
            let faded = self.slowest_round_trip - Ticks(self.slowest_round_trip.0.div_ceil(MEMORY));
            self.slowest_round_trip = faded.max(now - entry.sent).max(self.idle_round_trip);
        }
        Some(Outcome::Arrived(entry.note))
    }

    /// No time-out is due before this.
    #[inline]
    pub fn next_deadline(&self) -> Ticks {
        self.deadlines.peek().map_or(Ticks::NEVER, |first| first.0.0)
    }

    /// Takes the next packet whose deadline has passed.
    pub fn expire(&mut self, now: Ticks) -> Option<Outcome<T>> {
        while self.next_deadline() <= now {
            let Reverse((deadline, id)) = self.deadlines.pop()?;
            if let Some(entry) = self.entries.get_mut(&id).filter(|it| it.deadline == deadline) {
                entry.failures += 1;
                entry.timeouts = MOST_DOUBLINGS.min(entry.timeouts + 1);
                return self.retry(id);
            }
        }
        None
    }

    fn retry(&mut self, id: PacketId) -> Option<Outcome<T>> {
        let Occupied(mut entry) = self.entries.entry(id) else { return None };
        if entry.get().failures > self.retry_limit {
            return Some(Outcome::Abandoned(entry.remove().note));
        }
        entry.get_mut().suspend();
        Some(Outcome::Resend(entry.get().note))
    }

    /// Whether every packet has been struck off.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl<T> Entry<T> {
    fn suspend(&mut self) {
        (self.sent, self.deadline) = (Ticks::NEVER, Ticks::NEVER);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_double_until_the_retry_limit() {
        let (mut ledger, id) =
            (Ledger::with(Timeout::Fixed(Ticks(10)), 5, Ticks(1)), Packet::default().id());
        let mut deadlines = vec![ledger.open(id, 'a', Ticks(0)).unwrap()];
        while let Some(&now) = deadlines.last()
            && ledger.expire(now - Ticks(1)).is_none()
            && ledger.expire(now) == Some(Outcome::Resend('a'))
        {
            deadlines.extend(ledger.start(id, now));
        }
        assert_eq!(deadlines, [10, 30, 70, 150, 230, 310].map(Ticks));
        assert!(ledger.is_empty());
    }

    #[test]
    fn stale_answers_change_nothing_and_refusals_are_no_failures() {
        let (mut ledger, packet) = (Ledger::with(Timeout::Never, 0, Ticks(1)), Packet::default());
        let refusal = packet.answer(Flags::ACK | Flags::NEGATIVE | Flags::REFUSED);
        assert_eq!(ledger.open(packet.id(), 'a', Ticks(0)), None);
        assert_eq!(ledger.answer(&refusal, Ticks(1)), Some(Outcome::Resend('a')));
        assert_eq!(ledger.answer(&refusal, Ticks(2)), None);
        let ack = packet.answer(Flags::ACK);
        assert_eq!(ledger.answer(&ack, Ticks(3)), Some(Outcome::Arrived('a')));
        assert_eq!(ledger.answer(&ack, Ticks(4)), None);
    }

    #[test]
    fn the_default_timeout_follows_slow_round_trips() {
        let (mut ledger, packet) =
            (Ledger::with(Timeout::Measured, 0, Ticks(100)), Packet::default());
        assert_eq!(ledger.open(packet.id(), (), Ticks(0)), Some(Ticks(400)));
        ledger.answer(&packet.answer(Flags::ACK), Ticks(340));
        assert_eq!(ledger.open(packet.id(), (), Ticks(1000)), Some(Ticks(2360)));
    }
}
