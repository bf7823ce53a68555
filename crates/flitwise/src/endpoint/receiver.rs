//! From trains to packets to messages.

use std::collections::VecDeque;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use crate::packet::{Flags, Packet};
use crate::stats::Tally;
use crate::train::Train;

/// A packet, and when its tail arrives.
pub(super) struct Arrival {
    time: Ticks,
    pub(super) packet: Packet,
}

/// A message of which some packets have come, in any order.
#[derive(Default)]
struct Partial {
    packets: u32,
    bytes: u64,
    /// The number of packets and whether the message is measured, known from its last packet.
    whole: Option<(u32, bool)>,
}

pub(super) struct Receiver {
    endpoint: u32,
    arrivals: VecDeque<Arrival>,
    /// For each VC that is in the middle of a packet, the flits so far as one train, and its header.
    unfinished: Vec<(Train, Packet)>,
    /// By source and message number.
    partial: FxHashMap<(u32, u32), Partial>,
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

    /// Checks that a train belongs here and is in order. Returns whether it completes a packet.
    #[inline]
    pub(super) fn accept(&mut self, train: &Train, header: Option<&Packet>) -> bool {
        let endpoint = self.endpoint;
        let earlier = self.unfinished.iter().position(|(so_far, _)| so_far.vc == train.vc);
        match (earlier, header) {
            (None, Some(&packet)) => {
                assert!(
                    packet.destination == endpoint,
                    "a packet for {} reached endpoint {endpoint}",
                    packet.destination
                );
                if train.is_tail() {
                    self.arrivals.push_back(Arrival { time: train.last(), packet });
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
                    self.arrivals.push_back(Arrival { time: train.last(), packet });
                }
            }
            _ => panic!("flits reached endpoint {endpoint} out of order"),
        }
        train.is_tail()
    }

    #[inline]
    pub(super) fn next_arrival(&self) -> Ticks {
        self.arrivals.front().map_or(Ticks::NEVER, |arrival| arrival.time)
    }

    #[inline]
    pub(super) fn take_due(&mut self, now: Ticks) -> Option<Arrival> {
        if self.next_arrival() <= now { self.arrivals.pop_front() } else { None }
    }

    /// Counts a data packet, and its message if that is now whole.
    #[inline]
    pub(super) fn deliver(&mut self, &Arrival { time, ref packet }: &Arrival, tally: &mut Tally) {
        let job = &mut tally.jobs[usize::from(packet.job)];
        job.count_packet(packet, time);
        let (is_last, measured) =
            (packet.flags.has(Flags::LAST), packet.flags.has(Flags::MEASURED));
        if is_last && packet.index == 0 {
            return job.count_delivery(packet.created..time, packet.bytes.into(), measured);
        }
        let key = (packet.source, packet.message);
        let message = self.partial.entry(key).or_default();
        message.packets = message.packets.wrapping_add(1);
        message.bytes += u64::from(packet.bytes);
        if is_last {
            message.whole = Some((packet.index.wrapping_add(1), measured));
        }
        if let Some((packets, measured)) = message.whole
            && packets == message.packets
        {
            job.count_delivery(packet.created..time, message.bytes, measured);
            self.partial.remove(&key);
        }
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
}
