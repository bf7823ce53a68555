//! Naming the buffers that block each other.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use serde::Serialize;

use crate::ids::{Port, Vc};
use crate::network::Network;
use crate::switch::Wait;
use crate::topology::Peer;

/// A network in which some packets will never move.
#[derive(Clone, Debug, Serialize)]
pub struct Deadlock {
    /// When the last movement was seen.
    pub time_ns: f64,
    /// Packets that are caught.
    pub packets: u64,
    /// Input buffers, each waiting for room in the next, and the last in the first. Empty if the
    /// packets wait for something other than each other's buffers.
    pub cycle: Vec<String>,
}

type Buffer = (u32, Port, Vc);

impl Deadlock {
    /// Finds a cycle among the `waits` of each switch, given in order.
    pub(crate) fn cycle(network: &Network, waits: impl Iterator<Item = Vec<Wait>>) -> Vec<String> {
        let mut graph = DiGraphMap::<Buffer, ()>::new();
        for (switch, waits) in (0..).zip(waits) {
            for Wait { input, output } in waits {
                if let Peer::Switch { switch: next, port, .. } =
                    network.topology.peer(switch, output.0)
                {
                    graph.add_edge((switch, input.0, input.1), (next, port, output.1), ());
                }
            }
        }
        let knots =
            kosaraju_scc(&graph).into_iter().filter(|knot| knot.len() > 1).map(BTreeSet::from_iter);
        let Some(knot) = knots.min() else { return Vec::new() };

        let mut walk: Vec<Buffer> = knot.first().copied().into_iter().collect();
        let start = loop {
            let onwards =
                graph.neighbors(walk[walk.len() - 1]).filter(|buffer| knot.contains(buffer));
            let next = onwards.min().expect("every buffer in a knot waits for another");
            match walk.iter().position(|&buffer| buffer == next) {
                Some(start) => break start,
                None => walk.push(next),
            }
        };
        let name = |&(switch, port, vc): &Buffer| {
            let link = network.link(network.topology.peer(switch, port).kind().unwrap_or_default());
            format!("switch {switch}, {} port {}, VC {}", link.name, port.0, vc.0)
        };
        walk[start..].iter().map(name).collect()
    }
}
