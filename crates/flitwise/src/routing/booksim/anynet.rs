//! One path of least latency for each pair of switches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use flitwise_engine::Ticks;

use crate::ids::{LinkKind, Port};
use crate::routing::{Candidate, Query, Routing, Step, Terrain, Traits, by_switch};
use crate::settings::ConfigError;
use crate::topology::{Peer, Topology};

const MOST_SWITCHES: u32 = 4096;

type FirstHop = Option<(Port, LinkKind)>;

pub(super) struct Quickest {
    topology: Arc<dyn Topology>,
    path: Vec<Step>,
    /// From each switch, to each.
    first_hops: Vec<Vec<FirstHop>>,
}

struct Link {
    far: usize,
    latency: Ticks,
    hop: FirstHop,
}

impl Quickest {
    pub(super) fn new(terrain: &Terrain) -> Result<Self, ConfigError> {
        let topology = terrain.topology;
        if topology.switches() > MOST_SWITCHES {
            let problem = format!("{} switches are too many for its table", topology.switches());
            let fix = format!("use at most {MOST_SWITCHES}, or the routing \"shortest_path\"");
            return Err(ConfigError::new("", problem, fix));
        }
        let leaving = |near| {
            let link = |(port, peer)| {
                let Peer::Switch { switch, kind, .. } = peer else { return None };
                let latency = (terrain.latency)(near, port);
                Some(Link { far: switch as usize, latency, hop: Some((port, kind)) })
            };
            (0..).map(Port).zip(topology.peers(near)).filter_map(link).collect()
        };
        let links: Vec<_> = (0..topology.switches()).map(leaving).collect();
        let kinds = 1..topology.link_kinds().len() as u8;
        Ok(Self {
            topology: terrain.eras[0].clone(),
            path: kinds.map(|kind| Step::new(LinkKind(kind), 0)).collect(),
            first_hops: (0..links.len()).map(|start| first_hops(&links, start)).collect(),
        })
    }
}

/// Dijkstra's search. How it breaks ties decides the load on each link, so a library's will not
/// do: a switch is reached from the nearest of its equal predecessors, then from the lowest.
fn first_hops(links: &[Vec<Link>], start: usize) -> Vec<FirstHop> {
    let (mut hops, mut distances) = (vec![None; links.len()], vec![Ticks::NEVER; links.len()]);
    distances[start] = Ticks::ZERO;
    let mut open = BinaryHeap::from([Reverse((Ticks::ZERO, start))]);
    while let Some(Reverse((distance, near))) = open.pop() {
        for &Link { far, latency, hop } in &links[near] {
            if distance + latency < distances[far] {
                (distances[far], hops[far]) = (distance + latency, hops[near].or(hop));
                open.push(Reverse((distances[far], far)));
            }
        }
    }
    hops
}

impl Routing for Quickest {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (home, exit) = self.topology.attachment(query.destination);
        if home == query.switch {
            return candidates.push(Candidate::eject(exit));
        }
        let hop = self.first_hops[query.switch as usize][home as usize];
        candidates.extend(hop.map(|(port, kind)| Candidate::along(port, kind.0 - 1, kind)));
    }

    fn reaches(&self, query: &Query, destination: u32) -> bool {
        let (home, _) = self.topology.attachment(destination);
        home == query.switch || self.first_hops[query.switch as usize][home as usize].is_some()
    }

    fn traits(&self) -> Traits {
        by_switch(None)
    }
}
