//! From trains to packets to messages.

use std::collections::VecDeque;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use crate::packet::{Flags, Packet};
use crate::stats::{EndpointCounts, Tally};
use crate::train::Train;

/// A packet, and when its tail arrives.
pub(super) struct Arrival {
    pub(super) time: Ticks,
    pub(super) packet: Packet,
}

/// A message of which all packets have come.
#[derive(Clone, Copy)]
pub(super) struct Whole {
    pub(super) bytes: u64,
    pub(super) is_measured: bool,
}

/// A message of which some packets have come, in any order.
#[derive(Default)]
struct Partial {
    created: Ticks,
    packets: u32,
    bytes: u64,
    /// The number of packets and whether the message is measured, known from its last packet.
    whole: Option<(u32, bool)>,
}

pub(super) struct Receiver {
    pub(super) endpoint: u32,
    arrivals: VecDeque<Arrival>,
    /// For each VC that is in the middle of a packet, the flits so far as one train, and its header.
    unfinished: Vec<(Train, Packet)>,
    /// By source, message number, and whether the packets are acknowledgements.
    partial: FxHashMap<(u32, u32, bool), Partial>,
}

impl Receiver {
    pub(super) fn new(endpoint: u32) -> Self {
        Self {
            endpoint,
            arrivals: VecDeque::new(),
            unfinished: Vec::new(),
            partial: FxHashMap::default(),
        }
    }

    /// Checks that a train belongs here and is in order.
    #[inline]
    pub(super) fn accept(&mut self, train: &Train, header: Option<&Packet>) {
        let endpoint = self.endpoint;
        let earlier = self.unfinished.iter().position(|(so_far, _)| so_far.vc == train.vc);
        match (earlier, header) {
            (None, Some(&packet)) => {
                self.check_address(&packet);
                if train.is_tail() {
                    self.expect(Arrival { time: train.last(), packet });
                } else {
                    self.unfinished.push((*train, packet));
                }
            }
            (Some(at), None)
                if (self.unfinished[at].0.flits, self.unfinished[at].0.serial)
                    == (train.offset, train.serial) =>
            {
                self.unfinished[at].0.flits += train.flits;
                if train.is_tail() {
                    let (_, packet) = self.unfinished.swap_remove(at);
                    self.expect(Arrival { time: train.last(), packet });
                }
            }
            _ => panic!("flits reached endpoint {endpoint} out of order"),
        }
    }

    #[inline(always)]
    pub(super) fn check_address(&self, &Packet { destination, .. }: &Packet) {
        let endpoint = self.endpoint;
        assert!(destination == endpoint, "a packet for {destination} reached endpoint {endpoint}");
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, arrival: Arrival) {
        self.arrivals.push_back(arrival);
    }

    /// Puts the last arrival in its place, which is earlier if it has been held.
    pub(super) fn sort_arrivals(&mut self) {
        self.arrivals.make_contiguous().sort_by_key(|arrival| arrival.time);
    }

    #[inline]
    pub(super) fn next_arrival(&self) -> Ticks {
        self.arrivals.front().map_or(Ticks::NEVER, |arrival| arrival.time)
    }

    #[inline]
    pub(super) fn take_due(&mut self, now: Ticks) -> Option<Arrival> {
        if self.next_arrival() <= now { self.arrivals.pop_front() } else { None }
    }

    /// Counts a packet, and its message or transaction if that is now whole. Returns such a message.
    #[inline(always)]
    pub(super) fn deliver(
        &mut self,
        packet: &Packet,
        time: Ticks,
        tally: &mut Tally,
        counts: &mut [EndpointCounts],
    ) -> Option<Whole> {
        let (flags, index) = (packet.flags, usize::from(packet.job));
        if let (Some(records), true) = (&mut tally.records.packets, flags.has(Flags::MEASURED)) {
            records.push((time, *packet));
        }
        let job = &mut tally.jobs[index];
        if packet.is_data() {
            job.count_packet(packet, time, &mut counts[index]);
            let whole = self.assemble(packet)?;
            if !flags.has(Flags::HANDSHAKE) {
                job.count_delivery(packet, time, whole.bytes, whole.is_measured);
            }
            return Some(whole);
        }
        if packet.is_positive_ack() {
            job.counts.packets_acknowledged += u64::from(flags.has(Flags::MEASURED));
            if self.assemble(packet).is_some_and(|whole| whole.is_measured) {
                job.round_trip.record(time - packet.created);
            }
        }
        None
    }

    /// The message that a packet completes, if it does.
    #[inline]
    fn assemble(&mut self, packet: &Packet) -> Option<Whole> {
        let (is_last, measured) =
            (packet.flags.has(Flags::LAST), packet.flags.has(Flags::MEASURED));
        if is_last && packet.index == 0 {
            return Some(Whole { bytes: packet.bytes.into(), is_measured: measured });
        }
        let key = (packet.source, packet.message, packet.flags.has(Flags::ACK));
        let message = self.partial.entry(key).or_default();
        if message.created != packet.created {
            // Numbers recur, and an earlier message with this one may have lost a packet for good.
            *message = Partial { created: packet.created, ..Partial::default() };
        }
        message.packets += 1;
        message.bytes += u64::from(packet.bytes);
        if is_last {
            message.whole = Some((packet.index + 1, measured));
        }
        let (_, measured) = message.whole.filter(|&(packets, _)| packets == message.packets)?;
        self.partial
            .remove(&key)
            .map(|message| Whole { bytes: message.bytes, is_measured: measured })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.arrivals.is_empty() && self.unfinished.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "out of order")]
    fn a_missing_flit_is_caught() {
        let packet = Packet { flits: 3, ..Packet::default() };
        let (mut rest, mut receiver) = (Train::whole(&packet), Receiver::new(0));
        receiver.accept(&rest.split_off(1), Some(&packet));
        rest.split_off(1);
        receiver.accept(&rest, None);
    }

    #[test]
    fn a_message_inherits_nothing_from_a_broken_one_of_its_number() {
        let mut receiver = Receiver::new(0);
        let mut take = |nth, created, index| {
            let (message, created) =
                (Packet::message_number(nth, Default::default()), Ticks(created));
            let flags = if index == 1 { Flags::LAST } else { Flags::default() };
            let packet = Packet { message, created, index, flags, bytes: 10, ..Packet::default() };
            receiver.assemble(&packet).map(|whole| whole.bytes)
        };
        assert_eq!(take(5, 0, 1), None);
        assert_eq!([take(5 + (1 << 28), 9, 0), take(5 + (1 << 28), 9, 1)], [None, Some(20)]);
    }
}
