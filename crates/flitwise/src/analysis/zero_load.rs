//! The latency of a packet that has the network to itself.

use flitwise_engine::{Seed, Ticks};
use serde::Serialize;

use crate::ids::{LinkKind, Port, VcSet};
use crate::link::{Passage, Switching};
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
    fn queue(&mut self, _: Port) -> u32 {
        0
    }

    fn with_room(&mut self, _: Port, vcs: VcSet, _: u16) -> VcSet {
        vcs
    }
}

/// The kind of the link by which a packet leaves each switch. Where the routing draws lots, this
/// is one draw. A faulty routing's path ends early; a run reports the fault.
pub(super) fn route(network: &Network, source: u32, destination: u32) -> Vec<LinkKind> {
    let mut packet = Packet { source, destination, flits: 1, ..Packet::default() };
    let notes = vec![0; network.router.routing.notes()];
    let (mut switch, mut kinds) = (network.topology.attachment(source).0, Vec::new());
    while packet.switches_passed < u16::MAX {
        let (state, last_step, seed) = (packet.route_state, packet.step(), Seed(switch.into()));
        let mut query = Query {
            switch,
            destination,
            state,
            last_step,
            notes: &notes,
            sensor: &mut Idle,
            seed,
            draw: 0,
        };
        let Some((route, _)) = network.router.choose(&mut query, 1, &mut Vec::new()) else { break };
        route.stamp(&mut packet);
        let wired = u32::from(route.port.0) < network.topology.radix();
        let Some(Peer::Switch { switch: next, kind, .. }) =
            wired.then(|| network.topology.peer(switch, route.port))
        else {
            break;
        };
        kinds.push(kind);
        switch = next;
    }
    kinds.push(LinkKind::ENDPOINT);
    kinds
}

/// When the last of `flits` flits arrives.
pub(super) fn latency(
    network: &Network,
    design: &dyn SwitchDesign,
    outputs: &[LinkKind],
    flits: u16,
) -> Ticks {
    let injection = network.link(LinkKind::ENDPOINT);
    let period = injection.clock.period();
    let length = if matches!(network.pace.switching, Switching::Packet | Switching::Train) {
        flits
    } else {
        1
    };
    let train =
        |index: u16| Passage::paced(length, injection.flight() + period * index.into(), period);
    let mut trains: Vec<_> = (0..flits / length).map(train).collect();
    outputs.iter().for_each(|&kind| design.cross_idle(network, &mut trains, network.link(kind)));
    trains[trains.len() - 1].last
}

impl ZeroLoad {
    /// For two neighbouring endpoints, and for two that are as far apart as any.
    pub(crate) fn extremes(network: &Network, design: &dyn SwitchDesign) -> [Self; 2] {
        let far = network.topology.farthest_pair();
        let pairs = [
            ("nearest", 0, 1 % network.topology.endpoints()),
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
        let (units, outputs) = (&network.units, route(network, source, destination));
        let head = latency(network, design, &outputs, 1);
        let ticks = latency(network, design, &outputs, units.packet_flits as u16);

        let mut terms = vec![format!("{} (injection)", units.ns(units.cycle))];
        let mut in_switches = head - units.cycle;
        for (index, link) in network.links.iter().enumerate() {
            let count = outputs.iter().filter(|kind| kind.index() == index).count()
                + usize::from(index == 0);
            if count > 0 {
                terms.push(format!("{count} × {} ({} links)", units.ns(link.latency), link.name));
                in_switches = in_switches - link.latency * count as u64;
            }
        }
        let switches = outputs.len() as u32;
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
