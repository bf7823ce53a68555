//! Naming the buffers that block each other.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::{DiGraphMap, NodeTrait};
use serde::Serialize;

use crate::ids::{Port, Vc, VcSet};
use crate::network::Network;
use crate::survey::Wait;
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
    /// Finds a cycle among the `waits` of each switch, given in order. If there is none between
    /// single VCs, it looks for one through the other VCs that fill a shared buffer.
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
        let mut cycle = find_cycle(&graph);
        if cycle.is_empty() {
            let waits: Vec<_> = graph.all_edges().map(|(from, to, _)| (from, to)).collect();
            for (from, (switch, port, _)) in waits {
                for vc in VcSet::range(0, network.link_at(switch, port).vcs).iter() {
                    graph.add_edge(from, (switch, port, vc), ());
                }
            }
            cycle = find_cycle(&graph);
        }
        cycle.into_iter().map(|buffer| buffer_name(network, buffer)).collect()
    }
}

/// A shortest cycle through the lowest node that lies on any; or nothing.
pub(super) fn find_cycle<N: NodeTrait>(graph: &DiGraphMap<N, ()>) -> Vec<N> {
    let is_knot = |part: &Vec<N>| part.len() > 1 || graph.contains_edge(part[0], part[0]);
    let Some(start) = kosaraju_scc(graph).into_iter().filter(is_knot).flatten().min() else {
        return Vec::new();
    };
    let way_back = astar(graph, start, |node| graph.contains_edge(node, start), |_| 1, |_| 0);
    way_back.expect("a node in a knot lies on a cycle").1
}

pub(super) fn buffer_name(network: &Network, (switch, port, vc): Buffer) -> String {
    let (topology, link) = (&network.topology, network.link_at(switch, port));
    let (name, port) = (topology.switch_name(switch), topology.port_number(switch, port));
    format!("switch {name}, {} port {port}, VC {}", link.name, vc.0)
}
