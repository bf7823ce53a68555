//! Congestion control for each pair of endpoints, after De Sensi et al. (SC 2020), who say what it
//! does. How it does so is our inference. The switches' half is in `switch/rosetta/egress.rs`.

use std::collections::VecDeque;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EndpointContext, EndpointHooks, FabricAck, Outgoing, Protocol, ProtocolModel};
use crate::ids::TrafficClass;
use crate::network::Network;
use crate::packet::Packet;
use crate::settings::{ConfigError, Size, Time};
use crate::topology::Topology;
use crate::units::Units;

/// The last switch acknowledges each packet. If its port is congested, it says how many flows share
/// it, and each of those then keeps to its part. Other flows are held only to their window.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// A port to an endpoint is congested once more than this waits for it in one class.
    congested_above: Size,
    /// The most that a flow may have unacknowledged. By default what its link sends in one and a
    /// half idle round trips to the farthest endpoint, which is about one by a detour.
    window: Option<Size>,
    /// How long a contributor must be idle before it may start with a whole window again.
    memory: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            congested_above: Size::literal("8 packets"),
            window: None,
            memory: Time::literal("100 ms"),
        }
    }
}

crate::register!(dyn ProtocolModel, "slingshot", Settings);

impl ProtocolModel for Settings {
    fn build(&self, _: &dyn Topology, units: Units) -> Result<Box<dyn Protocol>, ConfigError> {
        let window =
            self.window.as_ref().map(|it| units.at_least("window", it, units.packet_flits));
        Ok(Box::new(Rules {
            threshold: units.at_least("congested_above", &self.congested_above, 1)?,
            window: window.transpose()?,
            memory: units.time("memory", &self.memory)?,
        }))
    }
}

#[derive(Clone, Copy)]
struct Rules {
    threshold: u32,
    window: Option<u32>,
    memory: Ticks,
}

impl Protocol for Rules {
    fn in_endpoint(&self, _: u32, network: &Network) -> Option<Box<dyn EndpointHooks>> {
        let product = network.round_trip.0.div_ceil(network.units.cycle.0).min(1 << 24) as u32;
        Some(Box::new(Source {
            rules: *self,
            widest: self.window.unwrap_or(product + product / 2),
            flows: FxHashMap::default(),
            idle: VecDeque::new(),
        }))
    }

    fn detects_above(&self) -> Option<u32> {
        Some(self.threshold)
    }
}

/// A flow's destination and class.
type Key = (u32, TrafficClass);

#[derive(Clone, Copy, Default)]
struct Flow {
    unacknowledged: u32,
    /// From the last acknowledgement: zero unless it is a contributor.
    contributors: f32,
    /// The pause after each packet: ticks for each of its flits, and a time besides.
    pause_per_flit: f32,
    excess: Ticks,
    last_departure: Ticks,
    last_flits: u16,
    /// Whether it is among the `idle`.
    is_listed: bool,
}

impl Flow {
    fn next_departure(&self) -> Ticks {
        let pause = Ticks((self.pause_per_flit * f32::from(self.last_flits)) as u64);
        self.last_departure + pause + self.excess
    }
}

struct Source {
    rules: Rules,
    widest: u32,
    /// Only those with packets under way, and contributors that are still remembered.
    flows: FxHashMap<Key, Flow>,
    /// Contributors that have fallen idle, each once, with the earliest time at which it is forgotten.
    idle: VecDeque<(Ticks, Key)>,
}

impl Source {
    /// Drops the contributors that have been idle for long enough.
    fn forget(&mut self, now: Ticks) {
        while let Some(&(time, key)) = self.idle.front()
            && time <= now
        {
            self.idle.pop_front();
            let flow = self.flows.get_mut(&key).expect("a flow is kept while it is listed");
            let until = flow.next_departure() + self.rules.memory;
            match (flow.unacknowledged, until <= now) {
                (0, true) => drop(self.flows.remove(&key)),
                (0, false) => self.idle.push_back((until, key)),
                _ => flow.is_listed = false,
            }
        }
    }
}

impl EndpointHooks for Source {
    fn admits_from(&self, Outgoing { destination, class, flits }: Outgoing) -> Ticks {
        let Some(flow) = self.flows.get(&(destination, class)) else { return Ticks::ZERO };
        // Together the contributors fill the way to their port, and its queue up to the threshold.
        let share = (self.widest + self.rules.threshold) as f32 / flow.contributors.max(1.0);
        let window = self.widest.min(share as u32);
        let fits = flow.unacknowledged == 0 || flow.unacknowledged + u32::from(flits) <= window;
        if fits { flow.next_departure() } else { Ticks::NEVER }
    }

    fn departure(&mut self, packet: &mut Packet, endpoint: &mut EndpointContext) {
        if !packet.is_data() {
            return;
        }
        let (key, now) = ((packet.destination, packet.class()), endpoint.now);
        self.forget(now);
        let flow = self.flows.entry(key).or_default();
        flow.unacknowledged += u32::from(packet.flits);
        (flow.last_departure, flow.last_flits) = (now, packet.flits);
    }

    fn fabric_ack(&mut self, ack: &FabricAck, endpoint: &mut EndpointContext) {
        let key = (ack.packet.destination, ack.packet.class);
        let flow = self.flows.get_mut(&key).expect("a flow is kept until all is acknowledged");
        flow.unacknowledged -= u32::from(ack.packet.flits);
        (flow.contributors, flow.excess) = (ack.contributors, ack.excess);
        flow.pause_per_flit = ack.period.0 as f32 * ack.contributors;
        endpoint.expect_activity(flow.next_departure());
        match (flow.unacknowledged, flow.contributors > 0.0) {
            (0, false) if !flow.is_listed => drop(self.flows.remove(&key)),
            (0, true) if !std::mem::replace(&mut flow.is_listed, true) => {
                self.idle.push_back((flow.next_departure() + self.rules.memory, key))
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Trays;
    use crate::stats::Tally;

    #[test]
    fn only_flows_under_way_and_recent_contributors_take_room() {
        let rules = Rules { threshold: 8, window: None, memory: Ticks(1000) };
        let mut source =
            Source { rules, widest: 8, flows: FxHashMap::default(), idle: VecDeque::new() };
        let (trays, tally) = (&mut Trays::default(), &mut Tally::new(std::iter::empty()));
        let mut exchange = |now, destination, contributors| {
            let mut context = EndpointContext { now: Ticks(now), trays, tally };
            source.departure(
                &mut Packet { destination, flits: 4, ..Packet::default() },
                &mut context,
            );
            let packet = Outgoing { destination, class: TrafficClass::default(), flits: 4 };
            let (excess, period) = (Ticks::ZERO, Ticks(1));
            let ack =
                FabricAck { source: 0, packet, contributors, excess, period, is_pinned: false };
            source.fabric_ack(&ack, &mut context);
            (source.flows.len(), source.admits_from(packet).0)
        };
        assert!((0..100).all(|destination| exchange(0, destination, 0.0) == (0, 0)));
        assert_eq!(exchange(10, 7, 5.0), (1, 10 + 5 * 4));
        assert_eq!(exchange(1029, 8, 0.0), (1, 0));
        assert_eq!(exchange(1030, 8, 0.0), (0, 0));
    }
}
