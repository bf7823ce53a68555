//! Keeping track of packets until they are acknowledged, in an endpoint or in its switch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use super::parking::Parking;
use crate::network::Network;
use crate::packet::{Flags, Packet, PacketId};

/// The default time-out, in round trips.
const ROUND_TRIPS: u64 = 4;
/// A packet's time-out doubles with each that it suffers in a row, at most this often.
const MOST_DOUBLINGS: u8 = 3;
/// A slow round trip is forgotten over this many times its length.
const MEMORY: u64 = 8;

/// When a packet whose answer does not come is sent again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timeout {
    /// No packet can come to harm.
    Never,
    Fixed(Ticks),
    /// After some times the slowest recent round trip, so that congestion is seldom taken for loss.
    Measured,
}

/// What becomes of a packet, with its holder's note on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    /// It has arrived, and is struck off.
    Arrived(T),
    /// It must be sent again, flagged [`Flags::RESENT`].
    Resend(T),
    /// It has passed the retry limit, and is struck off.
    Abandoned(T),
}

struct Entry<T> {
    note: T,
    opened: Ticks,
    /// Never, while it is not under way.
    sent: Ticks,
    /// Of its time-out, or else of its wait to be sent.
    deadline: Ticks,
    failures: u16,
    timeouts: u8,
}

/// The packets whose acknowledgement has not come, each with a note of its holder's.
pub struct Ledger<T> {
    entries: FxHashMap<PacketId, Entry<T>>,
    /// Those that no longer hold stay until they are due.
    deadlines: BinaryHeap<Reverse<(Ticks, PacketId)>>,
    last_deadline: Ticks,
    timeout: Timeout,
    retry_limit: u16,
    parking: Parking,
    idle_round_trip: Ticks,
    slowest_round_trip: Ticks,
    last_answer: Ticks,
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
            last_deadline: Ticks::ZERO,
            timeout,
            retry_limit,
            parking: Parking::default(),
            idle_round_trip: round_trip,
            slowest_round_trip: round_trip,
            last_answer: Ticks::ZERO,
        }
    }

    /// Enters a packet that sets off `now`.
    #[inline]
    pub fn open(&mut self, id: PacketId, note: T, now: Ticks) {
        let deadline = Ticks::NEVER;
        self.entries
            .insert(id, Entry { note, opened: now, sent: now, deadline, failures: 0, timeouts: 0 });
        if self.timeout != Timeout::Never {
            self.start(id, now);
        }
    }

    /// Notes that a packet sets off again.
    pub fn start(&mut self, id: PacketId, now: Ticks) {
        let Some(entry) = self.entries.get(&id) else { return };
        self.set(id, now, self.deadline(now, entry.timeouts));
    }

    /// Has a packet that is not under way [expire](Self::expire) at `time`, as no failure.
    pub fn defer(&mut self, id: PacketId, time: Ticks) {
        self.set(id, Ticks::NEVER, time);
    }

    fn deadline(&self, sent: Ticks, timeouts: u8) -> Ticks {
        match self.timeout {
            Timeout::Never => Ticks::NEVER,
            Timeout::Fixed(timeout) => sent + timeout * (1 << timeouts),
            Timeout::Measured => sent + self.slowest_round_trip * (ROUND_TRIPS << timeouts),
        }
    }

    fn set(&mut self, id: PacketId, sent: Ticks, deadline: Ticks) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        (entry.sent, entry.deadline) = (sent, deadline);
        if deadline < Ticks::NEVER {
            self.deadlines.push(Reverse((deadline, id)));
            self.last_deadline = self.last_deadline.max(deadline);
        }
    }

    /// The note on a packet, unless it has been struck off.
    pub fn note(&mut self, id: PacketId) -> Option<&mut T> {
        self.entries.get_mut(&id).map(|entry| &mut entry.note)
    }

    /// Takes an acknowledgement. One that a copy sent earlier has brought about may change nothing.
    /// Any may make other packets due.
    #[inline]
    pub fn answer(&mut self, ack: &Packet, now: Ticks) -> Option<Outcome<T>> {
        let (id, has_limit) = (ack.id(), ack.flags.has(Flags::LIMIT));
        if has_limit {
            let ready: Vec<_> = self.parking.raise_limit(ack).collect();
            ready.into_iter().for_each(|id| self.defer(id, now));
        }
        if self.timeout == Timeout::Measured {
            self.measure(ack, now);
        }
        if ack.is_positive_ack() {
            return self.entries.remove(&id).map(|entry| Outcome::Arrived(entry.note));
        }
        let entry = self.entries.get_mut(&id)?;
        let is_refused = ack.flags.has(Flags::REFUSED);
        // The way is open.
        entry.timeouts = 0;
        entry.failures *= u16::from(!is_refused);
        if entry.sent == Ticks::NEVER {
            return None;
        }
        entry.failures += u16::from(!is_refused);
        if has_limit && self.parking.park(ack) {
            self.defer(id, Ticks::NEVER);
            return None;
        }
        self.retry(id)
    }

    /// Takes an answer's round trip into the slowest, which fades with time.
    fn measure(&mut self, ack: &Packet, now: Ticks) {
        let Some(entry) = self.entries.get(&ack.id()) else { return };
        // Of a later copy it is not known which is answered, so the last is assumed.
        let sent = if ack.flags.has(Flags::RESENT) { entry.sent } else { entry.opened };
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_answer, now));
        let faded = self.slowest_round_trip.saturating_sub(Ticks(elapsed.0 / MEMORY));
        self.slowest_round_trip = faded.max(now.saturating_sub(sent)).max(self.idle_round_trip);
    }

    /// Nothing is due before this.
    #[inline]
    pub fn next_deadline(&self) -> Ticks {
        self.deadlines.peek().map_or(Ticks::NEVER, |first| first.0.0)
    }

    /// Nothing is due after this.
    #[inline]
    pub fn last_deadline(&self) -> Ticks {
        self.last_deadline
    }

    /// Takes the next packet whose deadline has passed.
    pub fn expire(&mut self, now: Ticks) -> Option<Outcome<T>> {
        while self.next_deadline() <= now {
            let Reverse((deadline, id)) = self.deadlines.pop()?;
            let Some(entry) = self.entries.get(&id).filter(|it| it.deadline == deadline) else {
                continue;
            };
            if entry.sent == Ticks::NEVER {
                return self.retry(id);
            }
            // Round trips may have grown since it set off.
            let later = self.deadline(entry.sent, entry.timeouts);
            if later > now {
                self.set(id, entry.sent, later);
                continue;
            }
            let entry = self.entries.get_mut(&id)?;
            entry.failures += 1;
            entry.timeouts = MOST_DOUBLINGS.min(entry.timeouts + 1);
            return self.retry(id);
        }
        None
    }

    fn retry(&mut self, id: PacketId) -> Option<Outcome<T>> {
        let &Entry { note, failures, .. } = self.entries.get(&id)?;
        if failures > self.retry_limit {
            self.entries.remove(&id);
            return Some(Outcome::Abandoned(note));
        }
        self.defer(id, Ticks::NEVER);
        Some(Outcome::Resend(note))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(timeout: Timeout, retry_limit: u16) -> (Ledger<char>, Packet) {
        let (mut ledger, packet) =
            (Ledger::with(timeout, retry_limit, Ticks(100)), Packet::default());
        ledger.open(packet.id(), 'a', Ticks(0));
        (ledger, packet)
    }

    #[test]
    fn timeouts_double_until_the_retry_limit() {
        let (mut ledger, packet) = open(Timeout::Fixed(Ticks(10)), 5);
        for deadline in [10, 30, 70, 150, 230].map(Ticks) {
            assert_eq!(ledger.expire(deadline - Ticks(1)), None);
            assert_eq!(ledger.expire(deadline), Some(Outcome::Resend('a')));
            ledger.start(packet.id(), deadline);
        }
        assert_eq!(ledger.expire(Ticks(310)), Some(Outcome::Abandoned('a')));
    }

    #[test]
    fn a_refused_packet_waits_for_room_and_stale_answers_change_nothing() {
        let (mut ledger, packet) = open(Timeout::Never, 0);
        let limited = |answer: Packet, scratch| Packet {
            scratch,
            sequence: 5,
            flags: answer.flags | Flags::LIMIT,
            ..answer
        };
        let other = Packet { index: 1, ..packet }.answer(Flags::ACK);
        for answer in
            [limited(packet.refusal(), 3), limited(packet.refusal(), 3), limited(other, 5)]
        {
            assert_eq!((ledger.answer(&answer, Ticks(9)), ledger.expire(Ticks(9))), (None, None));
        }
        ledger.answer(&limited(other, 6), Ticks(11));
        assert_eq!(
            [11, 12].map(|now| ledger.expire(Ticks(now))),
            [Some(Outcome::Resend('a')), None]
        );
        let ack = packet.answer(Flags::ACK);
        assert_eq!(
            [13, 14].map(|now| ledger.answer(&ack, Ticks(now))),
            [Some(Outcome::Arrived('a')), None]
        );
    }

    #[test]
    fn the_default_timeout_follows_slow_round_trips_even_for_packets_under_way() {
        let (mut ledger, packet) = open(Timeout::Measured, 9);
        ledger.open(Packet { index: 1, ..packet }.id(), 'b', Ticks(0));
        assert_eq!(ledger.next_deadline(), Ticks(400));
        ledger.answer(&packet.answer(Flags::ACK), Ticks(340));
        assert_eq!(
            [1359, 1360].map(|now| ledger.expire(Ticks(now))),
            [None, Some(Outcome::Resend('b'))]
        );
    }

    #[test]
    fn a_slow_round_trip_fades_even_if_only_resent_packets_are_answered() {
        let (mut ledger, first) = open(Timeout::Measured, 9);
        let [second, third] = [1, 2].map(|index| Packet { index, flags: Flags::RESENT, ..first });
        ledger.open(second.id(), 'b', Ticks(0));
        ledger.answer(&first.answer(Flags::ACK), Ticks(1000));
        ledger.start(second.id(), Ticks(4900));
        ledger.answer(&second.answer(Flags::ACK), Ticks(5000));
        ledger.open(third.id(), 'c', Ticks(5000));
        assert_eq!(
            [6999, 7000].map(|now| ledger.expire(Ticks(now))),
            [None, Some(Outcome::Resend('c'))]
        );
    }
}
