//! What one thread counts.

use std::ops::Range;

use flitwise_engine::Ticks;

use super::distribution::Distribution;
use crate::packet::{Flags, Packet};

/// Counters for the whole network, and for each job.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    /// Packets of any kind that have come into being, and those delivered or dropped.
    pub(crate) packets_made: u64,
    pub(crate) packets_ended: u64,
    pub(crate) flit_hops: u64,
    pub(crate) jobs: Vec<JobTally>,
}

/// A job's counters. A packet is *measured* if its head leaves in the window, and a message if
/// its last packet is.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct JobCounts {
    /// Flits that were made, that left, and that arrived in the window.
    pub(crate) offered_flits: u64,
    pub(crate) injected_flits: u64,
    pub(crate) accepted_flits: u64,
    pub(crate) accepted_bytes: u64,
    /// Of measured packets.
    pub(crate) packets_sent: u64,
    pub(crate) packets_dropped: u64,
    pub(crate) packets: u64,
    pub(crate) switches_passed: u64,
    /// Of measured messages that were delivered.
    pub(crate) messages: u64,
    pub(crate) bytes: u64,
    /// Measured or not.
    pub(crate) messages_made: u64,
    pub(crate) last_delivery: Ticks,
}

impl JobCounts {
    pub(crate) fn merge(&mut self, other: &Self) {
        self.offered_flits += other.offered_flits;
        self.injected_flits += other.injected_flits;
        self.accepted_flits += other.accepted_flits;
        self.accepted_bytes += other.accepted_bytes;
        self.packets_sent += other.packets_sent;
        self.packets_dropped += other.packets_dropped;
        self.packets += other.packets;
        self.switches_passed += other.switches_passed;
        self.messages += other.messages;
        self.bytes += other.bytes;
        self.messages_made += other.messages_made;
        self.last_delivery = self.last_delivery.max(other.last_delivery);
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct JobTally {
    pub(crate) window: Range<Ticks>,
    pub(crate) counts: JobCounts,
    pub(crate) network_latency: Distribution,
    pub(crate) packet_latency: Distribution,
    pub(crate) message_latency: Distribution,
}

impl Tally {
    /// Empty counters for jobs that are measured in the given windows.
    pub(crate) fn new(windows: impl Iterator<Item = Range<Ticks>>) -> Self {
        let jobs = windows.map(|window| JobTally { window, ..JobTally::default() }).collect();
        Self { packets_made: 0, packets_ended: 0, flit_hops: 0, jobs }
    }

    /// Stamps and counts a packet whose head leaves its source.
    #[inline]
    pub(crate) fn count_injection(&mut self, packet: &mut Packet, now: Ticks) {
        packet.injected = now;
        let job = &mut self.jobs[usize::from(packet.job)];
        if job.window.contains(&now) && !packet.flags.has(Flags::CONTROL) {
            packet.flags.insert(Flags::MEASURED);
            job.counts.packets_sent += 1;
            job.counts.injected_flits += u64::from(packet.flits);
        }
    }

    pub(crate) fn count_drop(&mut self, packet: &Packet) {
        self.jobs[usize::from(packet.job)].counts.packets_dropped +=
            u64::from(packet.flags.has(Flags::MEASURED));
    }
}

impl JobTally {
    #[inline]
    pub(crate) fn count_message(&mut self, created: Ticks, flits: u64) {
        self.counts.messages_made += 1;
        if self.window.contains(&created) {
            self.counts.offered_flits += flits;
        }
    }

    #[inline]
    pub(crate) fn count_packet(&mut self, packet: &Packet, arrival: Ticks) {
        if self.window.contains(&arrival) {
            self.counts.accepted_flits += u64::from(packet.flits);
            self.counts.accepted_bytes += u64::from(packet.bytes);
        }
        if packet.flags.has(Flags::MEASURED) {
            self.counts.packets += 1;
            self.counts.switches_passed += u64::from(packet.switches_passed);
            self.network_latency.record(arrival - packet.injected);
            self.packet_latency.record(arrival - packet.created);
        }
    }

    /// Counts a whole message, which lived from its creation to its last packet's arrival.
    #[inline]
    pub(crate) fn count_delivery(&mut self, life: Range<Ticks>, bytes: u64, measured: bool) {
        self.counts.last_delivery = self.counts.last_delivery.max(life.end);
        if measured {
            self.counts.messages += 1;
            self.counts.bytes += bytes;
            self.message_latency.record(life.end - life.start);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.counts.merge(&other.counts);
        self.network_latency.merge(&other.network_latency);
        self.packet_latency.merge(&other.packet_latency);
        self.message_latency.merge(&other.message_latency);
    }
}
