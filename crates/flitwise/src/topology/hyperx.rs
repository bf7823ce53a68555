//! HyperX (Ahn, Binkert, Davis, McLaren and Schreiber, SC 2009).

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cable, FarthestPair, Gap, Lattice, Peer, Topology, TopologyModel, check_size, on_circle,
    one_for_each,
};
use crate::ids::{LinkKind, Port};
use crate::settings::{ConfigError, OneOrMany, Time, TimeUnit};

/// With two switches along each, more would be beyond the largest network.
const MAX_DIMENSIONS: usize = 24;
/// The most ports whose latencies are listed one by one.
const MAX_TIMED_PORTS: u64 = 1 << 20;

/// A grid in which each switch has a link to every other of each of its rows. Sides of 2 make a
/// hypercube, and equal sides a flattened butterfly.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Switches along each dimension, such as `[8, 8]`. The first varies fastest in their numbers.
    shape: Vec<u32>,
    /// Endpoints on each switch. A list such as `[2, 2]` makes them a block, with a side for each
    /// dimension, and numbers them row by row across the whole network.
    #[serde(default = "Lattice::one")]
    endpoints_per_switch: OneOrMany<u32>,
    /// Links between two switches of a row: one number, or one for each dimension.
    #[serde(default = "Lattice::one")]
    parallel_links: OneOrMany<u32>,
    /// Makes a link's latency this much for each step between its ends' coordinates: one time, or
    /// one for each dimension. By default all links have the latency of their kind.
    latency_per_step: Option<OneOrMany<Time>>,
}

crate::register!(dyn TopologyModel, "hyperx", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let dimensions = self.shape.len();
        if dimensions > MAX_DIMENSIONS {
            let problem = format!("{dimensions} dimensions are too many");
            return Err(ConfigError::new(
                "shape",
                problem,
                format!("use at most {MAX_DIMENSIONS}"),
            ));
        }
        let lattice = Lattice::new(&self.shape, &self.endpoints_per_switch.0)?;
        let parallel =
            one_for_each("parallel_links", &self.parallel_links.0, dimensions, "dimension")?;
        let mut next = lattice.endpoints_per_switch();
        let rows = self.shape.iter().zip(parallel).map(|(side, parallel)| {
            let first = next;
            next += (side - 1) * parallel;
            Row { ports: first..next, parallel, latencies: Vec::new() }
        });
        let mut rows: Vec<_> = rows.collect();
        check_size(next.into(), 0, 0)?;
        if let Some(steps) = &self.latency_per_step {
            let ports = u64::from(next) * u64::from(lattice.switches());
            let latencies =
                self.latencies(&steps.0, ports).map_err(|e| e.within("latency_per_step"))?;
            rows.iter_mut().zip(latencies).for_each(|(row, latencies)| row.latencies = latencies);
        }
        Ok(Arc::new(HyperX { lattice, rows }))
    }
}

impl Settings {
    /// For each dimension, those of links that span one step, two steps and so on.
    fn latencies(&self, steps: &[Time], ports: u64) -> Result<Vec<Vec<Time>>, ConfigError> {
        if ports > MAX_TIMED_PORTS {
            let problem = format!("{ports} ports are too many to have a latency each");
            let fix = format!("remove this key, or use a shape with at most {MAX_TIMED_PORTS}");
            return Err(ConfigError::new("", problem, fix));
        }
        let steps = super::broadcast("", steps, self.shape.len(), "dimension")?;
        let of_row = |(step, &side): (&Time, &u32)| {
            let unit = if step.unit == TimeUnit::Cycles { "cycles" } else { "ns" };
            let span = |span| format!("{} {unit}", step.amount * f64::from(span)).parse();
            (1..side).map(span).collect()
        };
        steps.iter().zip(&self.shape).map(of_row).collect()
    }
}

/// A switch's links along one dimension.
#[derive(Clone, Debug)]
struct Row {
    ports: Range<u32>,
    parallel: u32,
    /// By span, less one; empty if they are their kind's.
    latencies: Vec<Time>,
}

/// A HyperX. A switch's ports are its endpoints', then for each dimension those to the other
/// switches of the row in their order, with parallel links side by side.
#[derive(Clone, Debug)]
pub struct HyperX {
    lattice: Lattice,
    rows: Vec<Row>,
}

impl HyperX {
    /// The links on a minimal path between two switches.
    pub fn hops(&self, from: u32, to: u32) -> u32 {
        self.lattice.gaps(from, to).count() as u32
    }

    /// Links between switches.
    pub const LOCAL: LinkKind = LinkKind(1);

    /// Its switches' coordinates.
    #[inline(always)]
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// The ports that close a gap.
    #[inline]
    pub fn ports_across(&self, gap: Gap) -> Range<u32> {
        let row = &self.rows[gap.dimension];
        let first = row.ports.start + super::skipping(gap.here, gap.there) * row.parallel;
        first..first + row.parallel
    }

    /// All ports along a dimension.
    #[inline]
    pub fn ports_along(&self, dimension: usize) -> Range<u32> {
        self.rows[dimension].ports.clone()
    }

    /// The gap that a port closes, and which of the parallel links it is; none for an endpoint's.
    fn link(&self, switch: u32, port: u32) -> Option<(Gap, u32)> {
        let dimension = self.rows.iter().position(|row| row.ports.contains(&port))?;
        let (row, here) = (&self.rows[dimension], self.lattice.coordinate(switch, dimension));
        let within = port - row.ports.start;
        let there = super::unskipped(here, within / row.parallel);
        let gap = Gap { dimension, side: self.lattice.side(dimension), here, there };
        Some((gap, within % row.parallel))
    }
}

impl Topology for HyperX {
    fn switches(&self) -> u32 {
        self.lattice.switches()
    }

    fn endpoints(&self) -> u32 {
        self.switches() * self.lattice.endpoints_per_switch()
    }

    fn radix(&self) -> u32 {
        self.rows[self.rows.len() - 1].ports.end
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let Some((gap, copy)) = self.link(switch, port.0.into()) else {
            return Peer::Endpoint(self.lattice.endpoint(switch, port.0.into()));
        };
        let back = self.ports_across(Gap { here: gap.there, there: gap.here, ..gap });
        Peer::Switch {
            switch: self.lattice.moved(switch, gap.dimension, gap.there),
            port: Port((back.start + copy) as u16),
            kind: Self::LOCAL,
        }
    }

    fn cables(&self) -> Vec<((u32, Port), Cable)> {
        let timed = self.rows.iter().filter(|row| !row.latencies.is_empty());
        let ports = timed.flat_map(|row| row.ports.clone());
        let ends = ports.flat_map(|port| (0..self.switches()).map(move |switch| (switch, port)));
        let cable = |(switch, port)| {
            let (gap, _) = self.link(switch, port)?;
            let span = gap.here.abs_diff(gap.there) as usize;
            let latency = Some(self.rows[gap.dimension].latencies[span - 1].clone());
            Some(((switch, Port(port as u16)), Cable { latency, ..Cable::default() }))
        };
        ends.filter_map(cable).collect()
    }

    fn farthest_pair(&self) -> FarthestPair {
        let hops = self.hops(0, self.switches() - 1);
        FarthestPair { source: 0, destination: self.endpoints() - 1, hops }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (switch, seat) = self.lattice.seat(endpoint);
        (switch, Port(seat as u16))
    }

    fn default_routing(&self) -> &'static str {
        "dimension_order"
    }

    fn other_routings(&self) -> &'static [&'static str] {
        &["xy_yx", "minimal_adaptive", "any_order", "dal", "skipping_dimensions", "least_congested"]
    }

    fn group_endpoints(&self) -> Option<u32> {
        self.lattice.group_endpoints()
    }

    fn endpoint_grid(&self) -> Option<Vec<u32>> {
        Some(self.lattice.endpoint_grid())
    }

    /// The links of a single row would hide each other on a line.
    fn position(&self, switch: u32) -> [f64; 2] {
        match self.rows.len() {
            1 => on_circle(switch, self.switches(), 1.0),
            _ => self.lattice.position(switch),
        }
    }
}
