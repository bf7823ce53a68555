//! The distance from every switch to every switch that has endpoints.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Order;
use crate::ids::{LinkKind, Port};
use crate::routing::Terrain;
use crate::settings::ConfigError;
use crate::topology::{Peer, Topology};

/// The most pairs of switches, and the most links looked at, for the tables of all eras.
const MOST_PAIRS: u64 = 1 << 26;
const MOST_WORK: u64 = 1 << 32;

/// Which paths count, and what they cost.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Whether a path may go up after going down.
    pub(super) may_turn: bool,
    /// Whether there is any down. Without it, paths can close cycles.
    pub(super) has_order: bool,
    pub(super) counts_latency: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) port: Port,
    pub(super) kind: LinkKind,
    pub(super) goes_down: bool,
    /// The links that join the same two switches, itself included.
    parallel: u16,
    far: u32,
    cost: u64,
}

/// By switch, the links that leave it, and those that come in with the switch that they leave.
pub(super) struct Graph {
    leaving: Vec<Vec<Link>>,
    entering: Vec<Vec<(u32, Link)>>,
}

impl Graph {
    pub(super) fn new(
        topology: &dyn Topology,
        order: &Order,
        terrain: &Terrain,
        rules: Rules,
    ) -> Self {
        let switches = topology.switches() as usize;
        let mut graph =
            Self { leaving: vec![Vec::new(); switches], entering: vec![Vec::new(); switches] };
        for near in 0..topology.switches() {
            for (port, peer) in (0..).map(Port).zip(topology.peers(near)) {
                let Peer::Switch { switch: far, kind, .. } = peer else { continue };
                let cost = if rules.counts_latency { (terrain.latency)(near, port).0 } else { 1 };
                let goes_down = rules.has_order && order.goes_down(near, far);
                let link = Link { port, kind, goes_down, parallel: 1, far, cost };
                graph.leaving[near as usize].push(link);
                graph.entering[far as usize].push((near, link));
            }
        }
        graph.leaving.iter_mut().for_each(interleave);
        graph
    }
}

/// Counts a switch's parallel links, and spreads each set of them evenly over the list. Consecutive
/// destinations then go to different neighbours, and each neighbour gets an even sample of them.
fn interleave(links: &mut Vec<Link>) {
    let mut counts = FxHashMap::<u32, u16>::default();
    let count = |link: &Link| *counts.entry(link.far).and_modify(|it| *it += 1).or_insert(1);
    let numbers: Vec<_> = links.iter().map(count).collect();
    let place = |(link, nth): (Link, u16)| {
        let parallel = counts[&link.far];
        ((f64::from(nth) - 0.5) / f64::from(parallel), Link { parallel, ..link })
    };
    let mut placed: Vec<_> = links.drain(..).zip(numbers).map(place).collect();
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    links.extend(placed.into_iter().map(|it| it.1));
}

/// The cost of the best paths from some place, then the fewest turns from down to up among them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance(u64);

impl Distance {
    const NONE: Self = Self(u64::MAX);
    const TURN_BITS: u32 = 16;

    #[inline]
    fn cost(self) -> u64 {
        self.0 >> Self::TURN_BITS
    }

    #[inline]
    fn turns(self) -> u16 {
        self.0 as u16
    }

    #[inline]
    fn plus(self, cost: u64, turns: u8) -> Self {
        Self(self.0.saturating_add(cost << Self::TURN_BITS | u64::from(turns)))
    }
}

/// A switch, and whether the packet came down to it.
type Place = (u32, bool);

pub(super) struct Forwarding {
    leaving: Vec<Vec<Link>>,
    rules: Rules,
    /// By destination switch, the distances by switch for packets going up and down. Empty for a
    /// switch without endpoints.
    distances: Vec<Box<[[Distance; 2]]>>,
    /// Whether the rules leave no path between some endpoints that are connected.
    pub(super) strands_packets: bool,
    /// The turns that suffice for one best path between any endpoints, and for all of them.
    pub(super) turns: [u16; 2],
}

impl Forwarding {
    pub(super) fn check_size(terrain: &Terrain) -> Result<(), ConfigError> {
        let (topology, eras) = (terrain.topology, terrain.eras.len() as u64);
        let switches = u64::from(topology.switches());
        let pairs = switches * switches.min(topology.endpoints().into());
        let pairs = if pairs > MOST_PAIRS * 64 {
            pairs
        } else {
            switches * topology.edge_switches().len() as u64
        };
        if pairs * eras <= MOST_PAIRS.min(MOST_WORK / u64::from(topology.radix())) {
            return Ok(());
        }
        let problem =
            format!("{switches} switches are too many for {eras} set(s) of routing tables");
        let fix =
            "use a routing made for this topology, a smaller network, or failures at fewer times";
        Err(ConfigError::new("", problem, fix))
    }

    pub(super) fn new(graph: Graph, topology: &dyn Topology, rules: Rules) -> Self {
        let edges: Vec<_> = topology.edge_switches().into_iter().map(|edge| edge.0).collect();
        let (Graph { leaving, entering }, distances) = (graph, Vec::new());
        let mut table = Self { leaving, rules, distances, strands_packets: false, turns: [0; 2] };
        table.distances.resize(table.leaving.len(), Box::default());
        for &home in &edges {
            table.distances[home as usize] = table.search(&entering, home);
            let (row, most) = (&table.distances[home as usize], table.most_turns(home));
            let is_stranded = |&source: &u32| row[source as usize][0] == Distance::NONE;
            if !table.strands_packets && edges.iter().any(is_stranded) {
                let hops = topology.distances([home]);
                let is_connected =
                    |&&source: &&u32| hops[source as usize] != crate::topology::UNREACHED;
                table.strands_packets = edges.iter().filter(is_connected).any(is_stranded);
            }
            for source in edges.iter().filter(|source| !is_stranded(source)).map(|&it| it as usize)
            {
                table.turns = [
                    table.turns[0].max(row[source][0].turns()),
                    table.turns[1].max(most[source][0]),
                ];
            }
        }
        table
    }

    /// The turns of a hop, if the rules allow it.
    #[inline]
    fn turns_of(&self, came_down: bool, link: &Link) -> Option<u8> {
        let turns = came_down && !link.goes_down;
        (self.rules.may_turn || !turns).then_some(turns.into())
    }

    /// Backwards from `home`. With links of equal cost this is a breadth-first search.
    fn search(&self, entering: &[Vec<(u32, Link)>], home: u32) -> Box<[[Distance; 2]]> {
        let mut distances = vec![[Distance::NONE; 2]; entering.len()];
        distances[home as usize] = [Distance(0); 2];
        let (mut improved, mut is_queued) = (VecDeque::from([home]), vec![false; entering.len()]);
        while let Some(far) = improved.pop_front() {
            is_queued[far as usize] = false;
            for (near, link) in &entering[far as usize] {
                let onwards = distances[far as usize][usize::from(link.goes_down)];
                for came_down in [false, true] {
                    let known = &mut distances[*near as usize][usize::from(came_down)];
                    if let Some(turns) = self.turns_of(came_down, link)
                        && onwards.plus(link.cost, turns) < *known
                    {
                        *known = onwards.plus(link.cost, turns);
                        if !std::mem::replace(&mut is_queued[*near as usize], true) {
                            improved.push_back(*near);
                        }
                    }
                }
            }
        }
        distances.into()
    }

    /// By switch and direction, the most turns on any best path to `home`.
    fn most_turns(&self, home: u32) -> Vec<[u16; 2]> {
        let row = &self.distances[home as usize];
        let mut most = vec![[0; 2]; row.len()];
        if !(self.rules.may_turn && self.rules.has_order) {
            return most;
        }
        let mut nearest_first: Vec<_> = (0..row.len() as u32).collect();
        nearest_first.sort_unstable_by_key(|&switch| row[switch as usize][0]);
        for switch in nearest_first {
            let mut worst = [0; 2];
            self.ways((switch, false), home, u8::MAX, |link, _| {
                let onwards: u16 = most[link.far as usize][usize::from(link.goes_down)];
                worst = [worst[0].max(onwards), worst[1].max(onwards + u16::from(!link.goes_down))];
            });
            most[switch as usize] = worst;
        }
        most
    }

    /// Gives `take` each link that starts a best path with at most `spare_turns`, and its own turns.
    #[inline]
    pub(super) fn ways(
        &self,
        (switch, came_down): Place,
        home: u32,
        spare_turns: u8,
        mut take: impl FnMut(&Link, u8),
    ) {
        let row = &self.distances[home as usize];
        let best = row[switch as usize][usize::from(came_down)];
        if best == Distance::NONE {
            return;
        }
        for link in &self.leaving[switch as usize] {
            let Some(turns) = self.turns_of(came_down, link) else { continue };
            let by_link =
                row[link.far as usize][usize::from(link.goes_down)].plus(link.cost, turns);
            if by_link.cost() == best.cost() && by_link.turns() <= spare_turns.into() {
                take(link, turns);
            }
        }
    }

    /// The links that join a switch to the neighbour on one of its ports.
    pub(super) fn parallel_links(&self, switch: u32, port: Port) -> u32 {
        let link = self.leaving[switch as usize].iter().find(|link| link.port == port);
        link.map_or(1, |link| link.parallel.into())
    }

    pub(super) fn reaches(&self, switch: u32, home: u32) -> bool {
        self.distances[home as usize][switch as usize][0] != Distance::NONE
    }

    pub(super) fn hops(&self, switch: u32, home: u32) -> Option<u32> {
        let is_known = !self.rules.counts_latency && self.reaches(switch, home);
        is_known.then(|| self.distances[home as usize][switch as usize][0].cost() as u32)
    }
}
