//! Meshes and tori.

use std::ops::Range;
use std::sync::Arc;

use flitwise_engine::Divisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cable, FarthestPair, Gap, Lattice, Peer, Topology, TopologyModel, check_size, one_for_each,
};
use crate::ids::{LinkKind, Port};
use crate::settings::{ConfigError, OneOrMany, Time};

/// A grid of switches, each with a link to each neighbour.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mesh {
    /// Switches along each dimension, such as `[8, 8]`. The first varies fastest in their numbers.
    shape: Vec<u32>,
    /// Endpoints on each switch. A list such as `[2, 2]` makes them a block, with a side for each
    /// dimension, and numbers them row by row across the whole network.
    #[serde(default = "Lattice::one")]
    endpoints_per_switch: OneOrMany<u32>,
    /// Links between two neighbours: one number, or one for each dimension.
    #[serde(default = "Lattice::one")]
    parallel_links: OneOrMany<u32>,
    /// In two dimensions, adds express links of this latency: each switch on an edge uses its
    /// spare port to reach the one half-way along that edge.
    express_latency: Option<Time>,
}

/// A mesh whose every row is closed into a ring.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Torus {
    /// Switches along each dimension, such as `[8, 8]`. The first varies fastest in their numbers.
    shape: Vec<u32>,
    /// Endpoints on each switch. A list such as `[2, 2]` makes them a block, with a side for each
    /// dimension, and numbers them row by row across the whole network.
    #[serde(default = "Lattice::one")]
    endpoints_per_switch: OneOrMany<u32>,
    /// Links between two neighbours: one number, or one for each dimension.
    #[serde(default = "Lattice::one")]
    parallel_links: OneOrMany<u32>,
}

crate::register!(dyn TopologyModel, "mesh", Mesh);
crate::register!(dyn TopologyModel, "torus", Torus);

impl TopologyModel for Mesh {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let lattice = Lattice::new(&self.shape, &self.endpoints_per_switch.0)?;
        let is_even_plane = matches!(self.shape[..], [x, y] if x % 2 == 0 && y % 2 == 0);
        if self.express_latency.is_some() && !is_even_plane {
            let problem = "express links need two dimensions of even length";
            let fix = "use a shape such as [8, 8], or remove this key";
            return Err(ConfigError::new("express_latency", problem, fix));
        }
        let edges = self.express_latency.clone().map_or(Edges::Open, Edges::Express);
        Ok(Arc::new(Grid::new(lattice, &self.parallel_links.0, edges)?))
    }
}

impl TopologyModel for Torus {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let lattice = Lattice::new(&self.shape, &self.endpoints_per_switch.0)?;
        Ok(Arc::new(Grid::new(lattice, &self.parallel_links.0, Edges::Wrapped)?))
    }
}

/// What the ports that face outwards lead to.
#[derive(Clone, Debug, PartialEq)]
enum Edges {
    Open,
    Wrapped,
    Express(Time),
}

/// A mesh or torus. Port `2d` goes up dimension `d` and `2d + 1` down it. Then come the endpoints'
/// ports, and then the further parallel links of each of the first ports in turn.
#[derive(Clone, Debug)]
pub struct Grid {
    lattice: Lattice,
    edges: Edges,
    /// For each of the first ports, those that run beside it.
    further: Vec<Range<u32>>,
}

impl Grid {
    /// Links between switches.
    pub const LOCAL: LinkKind = LinkKind(1);

    fn new(lattice: Lattice, parallel: &[u32], edges: Edges) -> Result<Self, ConfigError> {
        let dimensions = lattice.sides().len();
        let parallel = one_for_each("parallel_links", parallel, dimensions, "dimension")?;
        let links: u64 = parallel.iter().map(|&links| 2 * u64::from(links)).sum();
        check_size(links + u64::from(lattice.endpoints_per_switch()), 0, 0)?;
        let mut next = 2 * dimensions as u32 + lattice.endpoints_per_switch();
        let further = parallel.iter().flat_map(|&links| [links - 1; 2]).map(|count| {
            next += count;
            next - count..next
        });
        Ok(Self { further: further.collect(), lattice, edges })
    }

    /// Its switches' coordinates.
    #[inline(always)]
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// The length of each dimension.
    #[inline]
    pub fn sides(&self) -> &[Divisor] {
        self.lattice.sides()
    }

    /// Whether it is a torus.
    #[inline(always)]
    pub fn wraps(&self) -> bool {
        matches!(self.edges, Edges::Wrapped)
    }

    /// Whether a switch has one endpoint, one link to each neighbour, and no other.
    pub fn is_plain(&self) -> bool {
        self.radix() as usize == self.further.len() + 1 && !matches!(self.edges, Edges::Express(_))
    }

    /// The first port along a dimension.
    #[inline(always)]
    pub fn port(dimension: usize, upwards: bool) -> Port {
        Port(2 * dimension as u16 + u16::from(!upwards))
    }

    /// The ports that run beside a [first one](Self::port).
    #[inline]
    pub fn further_ports(&self, first: Port) -> Range<u32> {
        self.further[first.index()].clone()
    }

    /// The first port of an express link that shortens a gap without overshooting.
    #[inline]
    pub fn express_port(&self, switch: u32, gap: Gap) -> Option<Port> {
        let is_far = 2 * gap.here.abs_diff(gap.there) >= gap.side;
        if !(is_far && matches!(self.edges, Edges::Express(_))) {
            return None;
        }
        let across = 1 - gap.dimension;
        let row = self.lattice.coordinate(switch, across);
        (row == 0 || row + 1 == self.lattice.side(across)).then(|| Self::port(across, row > 0))
    }

    /// The links from one switch to another, in dimension order.
    pub fn hops(&self, from: u32, to: u32) -> u32 {
        let mut switch = from;
        let lengths = self.lattice.gaps(from, to).map(|gap| match gap.here.abs_diff(gap.there) {
            length if self.edges == Edges::Open => length,
            length if self.wraps() => length.min(gap.side - length),
            length => {
                let saved = self.express_port(switch, gap).map_or(0, |_| gap.side / 2 - 1);
                switch = self.lattice.moved(switch, gap.dimension, gap.there);
                length - saved
            }
        });
        lengths.sum()
    }

    /// With express links, only a row's first two and last two switches can be that far apart.
    fn farthest_by_express(&self) -> (u32, u32, u32) {
        let [xs, ys] = [0, 1].map(|dimension| {
            let side = self.lattice.side(dimension);
            [0, 1, side - 2, side - 1]
        });
        let rims = || ys.into_iter().flat_map(|y| xs.map(|x| y * self.lattice.side(0) + x));
        let pairs = rims().flat_map(|from| rims().map(move |to| (from, to, self.hops(from, to))));
        pairs.max_by_key(|&(_, _, hops)| hops).expect("there are pairs")
    }
}

impl Topology for Grid {
    fn switches(&self) -> u32 {
        self.lattice.switches()
    }

    fn endpoints(&self) -> u32 {
        self.switches() * self.lattice.endpoints_per_switch()
    }

    fn radix(&self) -> u32 {
        self.further[self.further.len() - 1].end
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let (lattice, number) = (&self.lattice, u32::from(port.0));
        let (way, copy) = match self.further.iter().position(|ports| ports.contains(&number)) {
            Some(way) => (way, Some(number - self.further[way].start)),
            None if port.index() < self.further.len() => (port.index(), None),
            None => {
                return Peer::Endpoint(
                    lattice.endpoint(switch, number - self.further.len() as u32),
                );
            }
        };
        let (dimension, upwards) = (way / 2, way % 2 == 0);
        let (side, here) = (lattice.side(dimension), lattice.coordinate(switch, dimension));
        let faces_outwards = here == if upwards { side - 1 } else { 0 };
        let (switch, way) = if !faces_outwards || (self.wraps() && side > 1) {
            let there = if upwards { here + 1 } else { here + side - 1 } % side;
            (lattice.moved(switch, dimension, there), way ^ 1)
        } else if let Edges::Express(_) = self.edges {
            let (along, length) = (1 - dimension, lattice.side(1 - dimension));
            let there = (lattice.coordinate(switch, along) + length / 2) % length;
            (lattice.moved(switch, along, there), way)
        } else {
            return Peer::Unwired;
        };
        let port = copy.map_or(way as u32, |copy| self.further[way].start + copy);
        Peer::Switch { switch, port: Port(port as u16), kind: Self::LOCAL }
    }

    fn cables(&self) -> Vec<((u32, Port), Cable)> {
        let Edges::Express(latency) = &self.edges else { return Vec::new() };
        let cable = Cable { latency: Some(latency.clone()), ..Cable::default() };
        let mut cables = Vec::new();
        for (dimension, upwards) in [(0, true), (0, false), (1, true), (1, false)] {
            let first = Self::port(dimension, upwards);
            let edge = if upwards { self.lattice.side(dimension) - 1 } else { 0 };
            let corner = self.lattice.moved(0, dimension, edge);
            for along in 0..self.lattice.side(1 - dimension) {
                let switch = self.lattice.moved(corner, 1 - dimension, along);
                let ports = self.further_ports(first).map(|port| Port(port as u16)).chain([first]);
                cables.extend(ports.map(|port| ((switch, port), cable.clone())));
            }
        }
        cables
    }

    fn position(&self, switch: u32) -> [f64; 2] {
        self.lattice.position(switch)
    }

    fn farthest_pair(&self) -> FarthestPair {
        let (from, to, hops) = if let Edges::Express(_) = self.edges {
            self.farthest_by_express()
        } else {
            let sides = self.sides().iter().rev().map(|side| side.value() as u32);
            sides.fold((0, 0, 0), |(from, to, hops), side| {
                let reach = if self.wraps() { side / 2 } else { side - 1 };
                (from, to * side + reach, hops + reach)
            })
        };
        let source = self.lattice.endpoint(from, 0);
        FarthestPair { source, destination: self.lattice.last_endpoint(to), hops }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (switch, seat) = self.lattice.seat(endpoint);
        (switch, Port(self.further.len() as u16 + seat as u16))
    }

    fn default_routing(&self) -> &'static str {
        "dimension_order"
    }

    fn other_routings(&self) -> &'static [&'static str] {
        let routings = &["xy_yx", "minimal_adaptive", "planar_adaptive", "romm"];
        if self.wraps() { &routings[..2] } else { routings }
    }

    fn group_endpoints(&self) -> Option<u32> {
        self.lattice.group_endpoints()
    }

    fn endpoint_grid(&self) -> Option<Vec<u32>> {
        Some(self.lattice.endpoint_grid())
    }
}
