//! The latency of a packet that has the network to itself.

use flitwise_engine::{Seed, Ticks};
use serde::Serialize;

use crate::ids::{LinkClass, MAX_RADIX, Port, VcSet};
use crate::link::Switching;
use crate::network::Network;
use crate::packet::Packet;
use crate::routing::{Query, Sensor};
use crate::switch::SwitchDesign;
use crate::topology::Peer;

/// The network latency of one packet of the largest size, sent at time zero, if no buffer on its
/// way is too small to keep its link busy.
#[derive(Clone, Debug, Serialize)]
pub struct ZeroLoad {
    /// `nearest` or `farthest`.
    pub path: &'static str,
    /// The sending endpoint.
    pub source: u32,
    /// The receiving endpoint.
    pub destination: u32,
    /// Switches on the way.
    pub switches: u32,
    /// The packet's length.
    pub flits: u32,
    /// The latency.
    pub ns: f64,
    /// The sum that gives it.
    pub formula: String,
    #[serde(skip)]
    pub(crate) ticks: Ticks,
}

struct Idle;

impl Sensor for Idle {
    fn queue(&mut self, _: Port, _: VcSet) -> u32 {
        0
    }

    fn with_room(&mut self, _: Port, vcs: VcSet, _: u16) -> VcSet {
        vcs
    }
}

/// The class of each link on a packet's way, the source's first. Where the routing draws lots,
/// this is one draw. A faulty routing's path ends early; a run reports the fault.
pub(crate) fn route(network: &Network, source: u32, destination: u32) -> Vec<LinkClass> {
    let mut packet = Packet { source, destination, flits: 1, ..Packet::default() };
    let (topology, notes) = (&network.topology, vec![0; network.router.routing.notes()]);
    let [(mut switch, entry), exit] = [source, destination].map(|end| topology.attachment(end));
    let (mut classes, mut sensor) = (vec![network.class_at(switch, entry)], Idle);
    while packet.switches_passed < u16::MAX {
        let mut query = Query::new((switch, Seed(switch.into())), &packet, &notes, &mut sensor);
        query.era = network.failures.era(Ticks::ZERO);
        let Some((route, _)) = network.router.choose(&mut query, &mut Vec::new()) else { break };
        route.stamp(&mut packet);
        let wired = u32::from(route.port.0) < topology.radix();
        let Some(Peer::Switch { switch: next, .. }) =
            wired.then(|| topology.peer(switch, route.port))
        else {
            break;
        };
        classes.push(network.class_at(switch, route.port));
        switch = next;
    }
    classes.push(network.class_at(exit.0, exit.1));
    classes
}

/// When the last of `flits` flits arrives.
pub(super) fn latency(
    network: &Network,
    design: &dyn SwitchDesign,
    path: &[LinkClass],
    flits: u16,
) -> Ticks {
    let (injection, outputs) = (network.class(path[0]), &path[1..]);
    let period = injection.clock.period();
    let length = if matches!(network.pace.switching, Switching::Packet | Switching::Train) {
        flits
    } else {
        1
    };
    let train = |index: u16| network.injected(length, period * index.into(), injection);
    let mut trains: Vec<_> = (0..flits / length).map(train).collect();
    outputs.iter().for_each(|&class| design.cross_idle(network, &mut trains, network.class(class)));
    trains[trains.len() - 1].last
}

impl ZeroLoad {
    /// For two neighbouring endpoints, and for two that are as far apart as any.
    pub(crate) fn extremes(network: &Network, design: &dyn SwitchDesign) -> [Self; 2] {
        let far = network.topology.farthest_pair();
        let (endpoints, switch) =
            (network.topology.endpoints(), |endpoint| network.topology.attachment(endpoint).0);
        let beside = (1..endpoints.min(MAX_RADIX)).find(|&other| switch(other) == switch(0));
        let pairs = [
            ("nearest", 0, beside.unwrap_or(1 % endpoints)),
            ("farthest", far.source, far.destination),
        ];
        pairs.map(|(path, source, destination)| {
            Self::new(network, design, path, source, destination)
        })
    }

    fn new(
        network: &Network,
        design: &dyn SwitchDesign,
        path: &'static str,
        source: u32,
        destination: u32,
    ) -> Self {
        let (units, mut links) = (&network.units, route(network, source, destination));
        let head = latency(network, design, &links, 1);
        let ticks = latency(network, design, &links, units.packet_flits as u16);

        let injection = network.class(links[0]).clock.period();
        let mut terms = vec![format!("{} (injection)", units.ns(injection))];
        let mut in_switches = head - injection;
        let term_of =
            |&class: &LinkClass| (network.class(class).kind.0, network.class(class).latency);
        links.sort_by_key(term_of);
        for alike in links.chunk_by(|a, b| term_of(a) == term_of(b)) {
            let (count, link) = (alike.len(), network.class(alike[0]));
            terms.push(format!("{count} × {} ({} links)", units.ns(link.latency), link.name));
            in_switches = in_switches - link.latency * count as u64;
        }
        let switches = links.len() as u32 - 1;
        terms.push(format!(
            "{} ({switches} {})",
            units.ns(in_switches),
            if switches == 1 { "switch" } else { "switches" }
        ));
        terms.push(format!("{} (serialisation)", units.ns(ticks - head)));
        let ns = units.ns(ticks);
        let formula = format!("{} = {ns} ns", terms.join(" + "));
        Self { path, source, destination, switches, flits: units.packet_flits, ns, formula, ticks }
    }
}
