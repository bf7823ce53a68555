//! Acknowledging packets as they leave the fabric, and telling their sources of congested ports.

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use super::Rosetta;
use crate::ids::{Port, TrafficClass};
use crate::packet::Packet;
use crate::protocol::{FabricAck, Outgoing};
use crate::site::Cycle;

/// Throttled sources keep a port's queue short, so it is calm only once it is less busy than this.
const CALM_UTILISATION: f64 = 0.8;

/// The ports to endpoints that are congested, for each class. Others have no state.
#[derive(Default)]
pub(super) struct Egress(FxHashMap<(Port, TrafficClass), Watch>);

/// Counts a port's flows in rounds. Each lasts long enough for two packets of every flow.
struct Watch {
    since: Ticks,
    /// The flits from which a flow counts whole: half its share of the round. One that sends less
    /// counts for less, and so leaves the rest of its share to the others.
    whole: u32,
    /// Each source's flits up to that, and their sum.
    sent: FxHashMap<u32, u32>,
    counted: u64,
    /// Of the round before.
    earlier_flows: f32,
    busy: Ticks,
}

impl Watch {
    fn new(since: Ticks, whole: u32, earlier_flows: f32) -> Self {
        let (sent, counted, busy) = (FxHashMap::default(), 0, Ticks::ZERO);
        Self { since, whole, sent, counted, earlier_flows, busy }
    }

    fn flows(&self) -> f32 {
        (self.counted as f32 / self.whole as f32).max(1.0)
    }

    fn contributors(&self) -> f32 {
        self.earlier_flows.max(self.flows())
    }

    fn count(&mut self, source: u32, flits: u16) {
        let sent = self.sent.entry(source).or_default();
        let news = u32::from(flits).min(self.whole - *sent);
        *sent += news;
        self.counted += u64::from(news);
    }
}

impl Rosetta {
    /// Acknowledges a packet that leaves by a `port` to its endpoint, or has been dropped, if anyone
    /// counts on that.
    #[inline(never)]
    pub(super) fn acknowledge(&mut self, packet: &Packet, port: Option<Port>, cycle: &mut Cycle) {
        let network = cycle.network;
        let is_pinned = network.keeps_order(packet) && packet.switches_passed > 0;
        let is_tracked = packet.is_data() && network.detects_above.is_some();
        if !is_pinned && !is_tracked {
            return;
        }
        let &Packet { source, destination, flits, .. } = packet;
        let mut ack = FabricAck {
            source,
            packet: Outgoing { destination, class: packet.class(), flits },
            contributors: 0.0,
            excess: Ticks::ZERO,
            period: Ticks::ZERO,
            is_pinned,
        };
        if let (Some(port), Some(threshold)) = (port, network.detects_above) {
            self.detect(&mut ack, port, threshold, cycle);
        }
        cycle.acknowledge(ack, self.design.way_back(packet, network));
    }

    fn detect(&mut self, ack: &mut FabricAck, port: Port, threshold: u32, cycle: &Cycle) {
        let (network, now, key) = (cycle.network, cycle.now, (port, ack.packet.class));
        let excess = self.backlog(port, key.1).saturating_sub(threshold);
        let packet = network.units.packet_flits;
        let watch = match excess {
            0 => self.egress.0.get_mut(&key),
            _ => Some(self.egress.0.entry(key).or_insert_with(|| Watch::new(now, packet, 1.0))),
        };
        let Some(watch) = watch else { return };
        let clock = network.class(self.outputs[port.index()].class).clock;
        let (period, elapsed) = (clock.period(), now - watch.since);
        let turns = period * (2.0 * watch.contributors() * packet as f32) as u64;
        if elapsed >= turns.max(network.round_trip) {
            if excess == 0 && (watch.busy.0 as f64) < CALM_UTILISATION * elapsed.0 as f64 {
                self.egress.0.remove(&key);
                return;
            }
            let half_share = clock.cycle_of(network.round_trip) as f32 / watch.flows() / 2.0;
            *watch = Watch::new(now, packet.max(half_share as u32), watch.flows());
        }
        watch.count(ack.source, ack.packet.flits);
        watch.busy += period * ack.packet.flits.into();
        (ack.contributors, ack.excess, ack.period) =
            (watch.contributors(), period * excess.into(), period);
    }
}
