//! The port buffers that short links leave unused.

use serde::Serialize;

use super::ports_by_kind;
use crate::ids::LinkKind;
use crate::network::Network;
use crate::switch::SwitchDesign;

/// Port memory beyond a round trip of the cable in each buffer, whether a stash uses it or not.
#[derive(Clone, Debug, Serialize)]
pub struct IdleBuffer {
    /// For each kind of link that is wired.
    pub links: Vec<IdlePorts>,
    /// The idle part of all port memory in the network.
    pub idle: f64,
}

/// The switch ports on one kind of link.
#[derive(Clone, Debug, Serialize)]
pub struct IdlePorts {
    /// The kind's name.
    pub kind: &'static str,
    /// Twice the link's latency.
    pub round_trip_ns: f64,
    /// Their share of all wired ports.
    pub port_share: f64,
    /// The idle part of their memory.
    pub idle: f64,
}

impl IdleBuffer {
    pub(crate) fn new(network: &Network, design: &dyn SwitchDesign) -> Self {
        let ports = ports_by_kind(network);
        let all_ports: f64 = ports.iter().sum();
        let (mut links, mut all_flits, mut idle_flits) = (Vec::new(), 0.0, 0.0);
        for (kind, &count) in (0..).map(LinkKind).zip(&ports).filter(|&(_, &count)| count > 0.0) {
            let (link, (flits, _)) = (network.link(kind), design.port_memory(kind));
            // Credits need a round trip at the input, and link-level retry another at the output.
            let has_output_buffer = flits > design.input_buffer(kind).capacity().into();
            let round_trip = link.latency * 2;
            let needed =
                round_trip.0.div_ceil(link.clock.period().0) * (1 + u64::from(has_output_buffer));
            let (flits, idle) = (flits as f64, flits.saturating_sub(needed) as f64);
            all_flits += count * flits;
            idle_flits += count * idle;
            links.push(IdlePorts {
                kind: link.name,
                round_trip_ns: network.units.ns(round_trip),
                port_share: count / all_ports,
                idle: idle / flits,
            });
        }
        Self { links, idle: idle_flits / all_flits }
    }
}
