//! What one thread counts.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use super::distribution::Distribution;
use super::{Casualty, ProgramTally, Records, Series, Setback};
use crate::packet::{Flags, Packet};
use crate::trail::Trail;

/// Counters for the whole network, and for each job.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    /// Packets of any kind that have come into being, and those delivered or dropped.
    pub(crate) packets_made: u64,
    pub(crate) packets_ended: u64,
    pub(crate) flit_hops: u64,
    /// The latest time at which a timer or a delayed packet may break a silence.
    pub(crate) awaited: Ticks,
    /// Packets that were made before this time are measured, though they leave after the window.
    pub(crate) measured_backlog: Ticks,
    /// The first packet that was given up.
    pub(crate) abandoned: Option<Casualty>,
    pub(crate) jobs: Vec<JobTally>,
    pub(crate) records: Records,
}

/// What may befall a data packet, more than once too.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    Drop,
    Mark,
    Diversion,
    Retransmission,
    LinkRetry,
    Duplicate,
    Reordered,
}

const EVENTS: usize = Event::Reordered as usize + 1;

/// A job's counters. A packet is *measured* if its head leaves in the window, and a message if
/// its last packet is.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct JobCounts {
    /// Flits that left, and that arrived, in the window.
    pub(crate) injected_flits: u64,
    pub(crate) accepted_flits: u64,
    pub(crate) accepted_bytes: u64,
    /// Of measured packets.
    pub(crate) packets_sent: u64,
    events: [u64; EVENTS],
    pub(crate) packets: u64,
    pub(crate) packets_acknowledged: u64,
    /// Of measured messages that were delivered.
    pub(crate) messages: u64,
    pub(crate) bytes: u64,
    /// Measured or not.
    pub(crate) messages_made: u64,
    /// Of a finite job's number, those that it need no longer make.
    pub(crate) messages_forgone: u64,
    /// Of a job with feedback: its sources' messages, and those that were delivered and answered.
    pub(crate) issued: u64,
    pub(crate) completed: u64,
    pub(crate) flits_made: u64,
    pub(crate) flits_delivered: u64,
    pub(crate) flits_dropped: u64,
    pub(crate) last_delivery: Ticks,
}

impl JobCounts {
    pub(crate) fn of(&self, event: Event) -> u64 {
        self.events[event as usize]
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.injected_flits += other.injected_flits;
        self.accepted_flits += other.accepted_flits;
        self.accepted_bytes += other.accepted_bytes;
        self.packets_sent += other.packets_sent;
        self.events.iter_mut().zip(other.events).for_each(|(sum, part)| *sum += part);
        self.flits_dropped += other.flits_dropped;
        self.packets += other.packets;
        self.packets_acknowledged += other.packets_acknowledged;
        self.messages += other.messages;
        self.bytes += other.bytes;
        self.messages_made += other.messages_made;
        self.messages_forgone += other.messages_forgone;
        self.issued += other.issued;
        self.completed += other.completed;
        self.flits_made += other.flits_made;
        self.flits_delivered += other.flits_delivered;
        self.last_delivery = self.last_delivery.max(other.last_delivery);
    }
}

/// One job's flits that left one endpoint, and that reached it, in the window.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct EndpointCounts {
    pub(crate) injected_flits: u64,
    pub(crate) accepted_flits: u64,
}

/// The measured packets that left one trail.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct PathCounts {
    pub(crate) packets: u64,
    pub(crate) flits: u64,
    pub(crate) switches_passed: u16,
    pub(crate) network_latency: u128,
}

impl PathCounts {
    #[inline(always)]
    pub(crate) fn merge(&mut self, other: &Self) {
        self.packets += other.packets;
        self.flits += other.flits;
        self.switches_passed = other.switches_passed;
        self.network_latency += other.network_latency;
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct JobTally {
    pub(crate) window: Range<Ticks>,
    pub(crate) counts: JobCounts,
    pub(crate) network_latency: Distribution,
    pub(crate) packet_latency: Distribution,
    pub(crate) message_latency: Distribution,
    /// Until the last acknowledgement is back; empty without acknowledgements.
    pub(crate) round_trip: Distribution,
    /// From a request until its reply is back, or from a program's call until its data has arrived.
    exchange: Option<Distribution>,
    /// The whole run, with packets where they arrive.
    pub(crate) series: Series,
    /// From the window's start, with measured packets where they left.
    pub(crate) batches: Series,
    pub(crate) first_drop: Option<Casualty>,
    paths: FxHashMap<Trail, PathCounts>,
    pub(crate) program: ProgramTally,
}

impl Tally {
    /// Empty counters for jobs that are measured in the given windows.
    pub(crate) fn new(windows: impl Iterator<Item = Range<Ticks>>) -> Self {
        let jobs = windows.map(|window| JobTally { window, ..JobTally::default() }).collect();
        Self {
            packets_made: 0,
            packets_ended: 0,
            flit_hops: 0,
            awaited: Ticks::ZERO,
            measured_backlog: Ticks::ZERO,
            abandoned: None,
            jobs,
            records: Records::default(),
        }
    }

    /// Stamps and counts a packet whose head leaves its source.
    #[inline]
    pub(crate) fn count_injection(
        &mut self,
        packet: &mut Packet,
        now: Ticks,
        source: &mut [EndpointCounts],
    ) {
        if packet.is_data() && packet.flags.has(Flags::RESENT) {
            return;
        }
        packet.injected = now;
        if !packet.is_data() {
            return;
        }
        let (job, flits) = (&mut self.jobs[usize::from(packet.job)], u64::from(packet.flits));
        job.series.at(now).injected_flits += flits;
        if job.window.contains(&now) {
            packet.flags.insert(Flags::MEASURED);
            job.counts.packets_sent += 1;
            job.counts.injected_flits += flits;
            source[usize::from(packet.job)].injected_flits += flits;
        } else if packet.created < self.measured_backlog.min(job.window.end)
            && now >= job.window.end
        {
            packet.flags.insert(Flags::MEASURED);
            job.counts.packets_sent += 1;
        }
    }

    /// Only measured data packets count.
    #[inline]
    pub(crate) fn count(&mut self, event: Event, packet: &Packet) {
        self.jobs[usize::from(packet.job)].count(event, packet);
    }

    pub(crate) fn count_drop(&mut self, packet: &Packet, now: Ticks) {
        if packet.is_data() {
            let job = &mut self.jobs[usize::from(packet.job)];
            job.count(Event::Drop, packet);
            job.counts.flits_dropped += u64::from(packet.flits);
            job.first_drop =
                first_of(job.first_drop, Some(Casualty::new(packet, now, Setback::Drop)));
        }
    }

    pub(crate) fn give_up(&mut self, packet: &Packet, time: Ticks, setback: Setback) {
        self.abandoned = first_of(self.abandoned, Some(Casualty::new(packet, time, setback)));
    }

    #[inline]
    pub(crate) fn expect_activity(&mut self, time: Ticks) {
        self.awaited = self.awaited.max(time);
    }
}

fn first_of(one: Option<Casualty>, other: Option<Casualty>) -> Option<Casualty> {
    one.into_iter().chain(other).min()
}

impl JobTally {
    #[inline]
    fn count(&mut self, event: Event, packet: &Packet) {
        self.counts.events[event as usize] +=
            u64::from(packet.flags.has(Flags::MEASURED) && packet.is_data());
    }

    #[inline]
    pub(crate) fn count_message(&mut self, flits: u64) {
        self.counts.messages_made += 1;
        self.counts.flits_made += flits;
    }

    #[inline]
    pub(crate) fn count_packet(
        &mut self,
        packet: &Packet,
        arrival: Ticks,
        destination: &mut EndpointCounts,
    ) {
        let flits = u64::from(packet.flits);
        let (in_network, in_all) = (arrival - packet.injected, arrival - packet.created);
        self.counts.flits_delivered += flits;
        let bin = self.series.at(arrival);
        bin.accepted_flits += flits;
        bin.add_packet(in_network, in_all);
        if self.window.contains(&arrival) {
            self.counts.accepted_flits += flits;
            self.counts.accepted_bytes += u64::from(packet.bytes);
            self.batches.at(arrival - self.window.start).accepted_flits += flits;
            destination.accepted_flits += flits;
        }
        if packet.flags.has(Flags::MEASURED) {
            self.counts.packets += 1;
            self.counts.events[Event::Mark as usize] += u64::from(packet.flags.has(Flags::MARKED));
            self.network_latency.record(in_network);
            self.packet_latency.record(in_all);
            self.batches.at(packet.injected - self.window.start).add_packet(in_network, in_all);
            self.paths.entry(packet.trail).or_default().merge(&PathCounts {
                packets: 1,
                flits,
                switches_passed: packet.switches_passed,
                network_latency: in_network.0.into(),
            });
        }
    }

    /// Counts a whole message at the arrival of the packet that `completes` it.
    #[inline]
    pub(crate) fn count_delivery(
        &mut self,
        completes: &Packet,
        arrival: Ticks,
        bytes: u64,
        measured: bool,
    ) {
        self.counts.last_delivery = self.counts.last_delivery.max(arrival);
        if measured {
            let latency = arrival - completes.created;
            self.counts.messages += 1;
            self.counts.bytes += bytes;
            self.message_latency.record(latency);
            // A packet that was overtaken may have left before the window.
            let batch = self.batches.at(completes.injected.saturating_sub(self.window.start));
            batch.messages += 1;
            batch.message_latency += u128::from(latency.0);
        }
    }

    /// Counts a program's message that no NIC has queued: one within a node, or one combined in the
    /// network.
    pub(crate) fn count_bypass(&mut self, bytes: u64, Range { start, end }: Range<Ticks>) {
        self.counts.messages_made += 1;
        self.counts.messages += 1;
        self.counts.bytes += bytes;
        self.counts.last_delivery = self.counts.last_delivery.max(end);
        self.message_latency.record(end - start);
    }

    /// Counts a request whose reply has arrived.
    pub(crate) fn count_transaction(&mut self, latency: Ticks, measured: bool) {
        self.counts.completed += 1;
        if measured {
            self.exchange.get_or_insert_default().record(latency);
        }
    }

    /// Those of the network, packets, messages and transactions. A transaction is a message and
    /// all that answers it.
    pub(crate) fn latencies(&self, acks: bool) -> [&Distribution; 4] {
        let transaction = if acks { &self.round_trip } else { &self.message_latency };
        let transaction = self.exchange.as_ref().unwrap_or(transaction);
        [&self.network_latency, &self.packet_latency, &self.message_latency, transaction]
    }

    /// In the order of their trails.
    pub(crate) fn paths(&self) -> Vec<(Trail, PathCounts)> {
        let mut paths: Vec<_> = self.paths.iter().map(|(&trail, &path)| (trail, path)).collect();
        paths.sort_unstable_by_key(|&(trail, _)| trail);
        paths
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.counts.merge(&other.counts);
        self.program.merge(&other.program);
        self.first_drop = first_of(self.first_drop, other.first_drop);
        self.network_latency.merge(&other.network_latency);
        self.packet_latency.merge(&other.packet_latency);
        self.message_latency.merge(&other.message_latency);
        self.round_trip.merge(&other.round_trip);
        if let Some(exchange) = &other.exchange {
            self.exchange.get_or_insert_default().merge(exchange);
        }
        self.series.merge(&other.series);
        self.batches.merge(&other.batches);
        for (&trail, path) in &other.paths {
            self.paths.entry(trail).or_default().merge(path);
        }
    }
}

impl Hash for JobTally {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.window, self.counts, &self.series, &self.batches, self.paths()).hash(state);
        (self.latencies(true), &self.program).hash(state);
    }
}
