//! Acknowledging packets as they leave the fabric, and telling their sources of congested ports.

use flitwise_engine::Ticks;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rosetta;
use crate::ids::Port;
use crate::packet::Packet;
use crate::protocol::{FabricAck, Outgoing};
use crate::qos::TrafficClass;
use crate::site::Cycle;

/// Throttled sources keep a port's queue short, so it is calm only once it is less busy than this.
const CALM_UTILISATION: f64 = 0.8;

/// The ports to endpoints that are congested, for each class. Others have no state.
#[derive(Default)]
pub(super) struct Egress(FxHashMap<(Port, TrafficClass), Watch>);

/// Counts a port's flows in rounds. Each lasts long enough for two packets of every flow.
#[derive(Default)]
struct Watch {
    since: Ticks,
    sources: FxHashSet<u32>,
    /// Of the round before.
    earlier_sources: u32,
    busy: Ticks,
}

impl Watch {
    fn contributors(&self) -> u32 {
        self.earlier_sources.max(self.sources.len() as u32)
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
            contributors: 0,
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
        let watch = match excess {
            0 => self.egress.0.get_mut(&key),
            _ => Some(
                self.egress
                    .0
                    .entry(key)
                    .or_insert_with(|| Watch { since: now, ..Watch::default() }),
            ),
        };
        let Some(watch) = watch else { return };
        let period = network.class(self.outputs[port.index()].class).clock.period();
        let turns =
            period * (2 * u64::from(watch.contributors()) * u64::from(network.units.packet_flits));
        let elapsed = now - watch.since;
        if elapsed >= turns.max(network.round_trip) {
            if excess == 0 && (watch.busy.0 as f64) < CALM_UTILISATION * elapsed.0 as f64 {
                self.egress.0.remove(&key);
                return;
            }
            (watch.since, watch.busy, watch.earlier_sources) =
                (now, Ticks::ZERO, watch.sources.len() as u32);
            watch.sources.clear();
        }
        watch.sources.insert(ack.source);
        watch.busy += period * ack.packet.flits.into();
        (ack.contributors, ack.excess, ack.period) =
            (watch.contributors(), period * excess.into(), period);
    }
}
