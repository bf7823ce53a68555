//! Congestion control for each pair of endpoints, after De Sensi et al. (SC 2020), who say what it
//! does. How it does so is our inference. The switches' half is in `switch/rosetta/egress.rs`.

use std::collections::VecDeque;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EndpointContext, EndpointHooks, FabricAck, Outgoing, Protocol, ProtocolModel};
use crate::config::{ConfigError, Size, Time};
use crate::network::Network;
use crate::packet::Packet;
use crate::qos::TrafficClass;
use crate::topology::Topology;
use crate::units::Units;

/// The last switch acknowledges each packet. If its port is congested, it says how many flows share
/// it, and each of those then keeps to its part. No other flow is held back.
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
            memory: units.ticks(&self.memory).map_err(|error| error.within("memory"))?,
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
    contributors: u32,
    /// The pause after each packet: for each of its flits, and besides.
    pause_per_flit: Ticks,
    excess: Ticks,
    last_departure: Ticks,
    last_flits: u16,
}

impl Flow {
    fn next_departure(&self) -> Ticks {
        self.last_departure + self.pause_per_flit * self.last_flits.into() + self.excess
    }
}

struct Source {
    rules: Rules,
    widest: u32,
    /// Only those with packets under way, and contributors that are still remembered.
    flows: FxHashMap<Key, Flow>,
    /// Contributors that have fallen idle, each with the earliest time at which it is forgotten.
    idle: VecDeque<(Ticks, Key)>,
}

impl Source {
    fn is_forgotten(&self, flow: &Flow, now: Ticks) -> bool {
        flow.unacknowledged == 0 && flow.next_departure() + self.rules.memory <= now
    }

    fn forget(&mut self, key: Key, now: Ticks) {
        if self.flows.get(&key).is_some_and(|flow| self.is_forgotten(flow, now)) {
            self.flows.remove(&key);
        }
    }
}

impl EndpointHooks for Source {
    fn admits_from(&self, Outgoing { destination, class, flits }: Outgoing) -> Ticks {
        let Some(flow) = self.flows.get(&(destination, class)) else { return Ticks::ZERO };
        // Together the contributors fill the way to their port, and its queue up to the threshold.
        let share = (self.widest + self.rules.threshold).checked_div(flow.contributors);
        let window = share.map_or(self.widest, |share| share.min(self.widest));
        let fits = flow.unacknowledged == 0 || flow.unacknowledged + u32::from(flits) <= window;
        if fits { flow.next_departure() } else { Ticks::NEVER }
    }

    fn departure(&mut self, packet: &mut Packet, endpoint: &mut EndpointContext) {
        if !packet.is_data() {
            return;
        }
        let (key, now) = ((packet.destination, packet.class()), endpoint.now);
        while let Some(&(time, idle)) = self.idle.front()
            && time <= now
        {
            self.idle.pop_front();
            self.forget(idle, now);
        }
        if !self.idle.is_empty() {
            self.forget(key, now);
        }
        let flow = self.flows.entry(key).or_default();
        flow.unacknowledged += u32::from(packet.flits);
        (flow.last_departure, flow.last_flits) = (now, packet.flits);
    }

    fn fabric_ack(&mut self, ack: &FabricAck, endpoint: &mut EndpointContext) {
        let key = (ack.packet.destination, ack.packet.class);
        let flow = self.flows.get_mut(&key).expect("a flow is kept until all is acknowledged");
        flow.unacknowledged -= u32::from(ack.packet.flits);
        (flow.contributors, flow.excess) = (ack.contributors, ack.excess);
        flow.pause_per_flit = ack.period * ack.contributors.into();
        endpoint.expect_activity(flow.next_departure());
        match (flow.unacknowledged, flow.contributors) {
            (0, 0) => drop(self.flows.remove(&key)),
            (0, _) => self.idle.push_back((flow.next_departure() + self.rules.memory, key)),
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
        assert!((0..100).all(|destination| exchange(0, destination, 0) == (0, 0)));
        assert_eq!(exchange(10, 7, 5), (1, 10 + 5 * 4));
        assert_eq!(exchange(1029, 8, 0), (1, 0));
        assert_eq!(exchange(1030, 8, 0), (0, 0));
    }
}
