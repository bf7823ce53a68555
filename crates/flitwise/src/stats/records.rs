//! Records of single packets and of their hops, which are kept only on request.

use flitwise_engine::Ticks;

use super::table::{Rows, Table};
use crate::ids::{Port, Vc};
use crate::packet::{Flags, Packet};
use crate::topology::Topology;
use crate::units::Units;

const CLASSES: [&str; 3] = ["data", "ack", "control"];

/// A packet's head on its way out of a switch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub(crate) packet: Packet,
    pub(crate) switch: u32,
    pub(crate) output: (Port, Vc),
    pub(crate) left: Ticks,
    pub(crate) reached: Ticks,
}

/// Records that have not been handed on yet. A list that is absent is not kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Records {
    /// Each with the arrival of its tail.
    pub(crate) packets: Option<Vec<(Ticks, Packet)>>,
    pub(crate) hops: Option<Vec<Hop>>,
}

impl Records {
    pub(crate) fn new(packets: bool, hops: bool) -> Self {
        Self { packets: packets.then(Vec::new), hops: hops.then(Vec::new) }
    }

    /// Moves the threads' records here, in an order that does not depend on the threads.
    pub(crate) fn gather<'a>(&mut self, threads: impl Iterator<Item = &'a mut Self>) {
        let (packets, hops): (Vec<_>, Vec<_>) =
            threads.map(|thread| (&mut thread.packets, &mut thread.hops)).unzip();
        append_sorted(&mut self.packets, packets, |(time, packet)| (*time, packet.destination));
        append_sorted(&mut self.hops, hops, |hop| (hop.left, hop.switch, hop.output.0.0));
    }

    /// Hands on, and forgets, each list that has at least `rows` records. `names` are those of the jobs
    /// and of the traffic classes.
    pub(crate) fn flush(
        &mut self,
        rows: usize,
        names: [&[&str]; 2],
        (topology, units): (&dyn Topology, &Units),
        sink: &mut dyn FnMut(&Table),
    ) {
        if let Some(packets) = self.packets.as_mut().filter(|packets| packets.len() >= rows) {
            sink(&packet_table(packets, names, units));
            packets.clear();
        }
        if let Some(hops) = self.hops.as_mut().filter(|hops| hops.len() >= rows) {
            sink(&hop_table(hops, topology, units));
            hops.clear();
        }
    }
}

fn append_sorted<T, K: Ord>(
    all: &mut Option<Vec<T>>,
    parts: Vec<&mut Option<Vec<T>>>,
    key: impl Fn(&T) -> K,
) {
    if let Some(all) = all {
        let old = all.len();
        parts.into_iter().flatten().for_each(|part| all.append(part));
        // Stable, as a reorder buffer delivers several packets at once.
        all[old..].sort_by_key(key);
    }
}

/// The columns that tell one packet from another.
fn identify<'a, R: 'a>(rows: Rows<'a, R>, packet: fn(&R) -> &Packet) -> Rows<'a, R> {
    let class = move |row: &R| match packet(row) {
        data if data.is_data() && !data.flags.has(Flags::HANDSHAKE) => 0,
        ack if ack.is_positive_ack() => 1,
        _ => 2,
    };
    rows.label("class", &CLASSES, class)
        .integer("source", move |row| packet(row).source)
        .integer("destination", move |row| packet(row).destination)
        .integer("message", move |row| packet(row).message_without_class())
        .integer("index", move |row| packet(row).index)
}

fn packet_table<'a>(
    packets: &'a [(Ticks, Packet)],
    [jobs, traffic_classes]: [&[&'a str]; 2],
    units: &'a Units,
) -> Table<'a> {
    let rows = Rows::new("packets", packets).label("job", jobs, |(_, packet)| packet.job.into());
    let created = |packet: &Packet| if packet.is_data() { packet.created } else { packet.injected };
    identify(rows, |(_, packet)| packet)
        .flag("last", |(_, packet)| packet.flags.has(Flags::LAST))
        .label("traffic_class", traffic_classes, |(_, packet)| packet.class().index())
        .integer("bytes", |(_, packet)| if packet.is_data() { packet.bytes } else { 0 })
        .integer("flits", |(_, packet)| packet.flits)
        .integer("hops", |(_, packet)| packet.switches_passed)
        .flag("minimal", |(_, packet)| packet.trail.is_minimal())
        .float("created_ns", move |(_, packet)| units.unrounded_ns(created(packet)))
        .float("injected_ns", |(_, packet)| units.unrounded_ns(packet.injected))
        .float("arrived_ns", |(arrival, _)| units.unrounded_ns(*arrival))
        .table
}

fn hop_table<'a>(hops: &'a [Hop], topology: &'a dyn Topology, units: &'a Units) -> Table<'a> {
    identify(Rows::new("paths", hops), |hop| &hop.packet)
        .integer("hop", |hop| hop.packet.switches_passed)
        .integer("switch", |hop| hop.switch)
        .integer("port", |hop| topology.port_number(hop.switch, hop.output.0))
        .integer("vc", |hop| hop.output.1.0)
        .float("left_ns", |hop| units.unrounded_ns(hop.left))
        .float("reached_ns", |hop| units.unrounded_ns(hop.reached))
        .table
}
