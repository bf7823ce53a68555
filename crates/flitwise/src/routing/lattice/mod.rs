//! Routing by coordinates, on meshes, tori and HyperX networks.

mod coordinates;
mod dimension_order;
mod minimal_adaptive;
mod planar_adaptive;
mod romm;
mod xy_yx;

use std::ops::Range;

use super::{Candidate, Query, Step, Terrain};
use crate::ids::{LinkKind, Port};
use crate::settings::ConfigError;
use crate::topology::{Gap, Grid, HyperX, Lattice, Topology};

const LOCAL: LinkKind = Grid::LOCAL;

/// A topology whose switches have coordinates.
enum Space {
    Grid(Grid),
    HyperX(HyperX),
}

/// The ports of parallel links.
#[derive(Clone)]
struct Bundle {
    first: Port,
    further: Range<u32>,
}

impl Space {
    fn new(terrain: &Terrain) -> Result<Self, ConfigError> {
        match terrain.topology_as::<Grid>() {
            Some(grid) => Ok(Self::Grid(grid.clone())),
            None => terrain.expect("mesh, torus or hyperx").cloned().map(Self::HyperX),
        }
    }

    fn mesh(terrain: &Terrain) -> Result<Grid, ConfigError> {
        let mesh = terrain.topology_as::<Grid>().filter(|grid| !grid.wraps());
        mesh.cloned().ok_or_else(|| terrain.misfit("mesh"))
    }

    #[inline]
    fn lattice(&self) -> &Lattice {
        match self {
            Self::Grid(grid) => grid.lattice(),
            Self::HyperX(hyperx) => hyperx.lattice(),
        }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        match self {
            Self::Grid(grid) => grid.attachment(endpoint),
            Self::HyperX(hyperx) => hyperx.attachment(endpoint),
        }
    }

    #[inline]
    fn has_rings(&self) -> bool {
        matches!(self, Self::Grid(grid) if grid.wraps())
    }

    /// The classes of VCs that one pass through the dimensions needs.
    #[inline]
    fn classes(&self) -> u8 {
        1 + u8::from(self.has_rings())
    }

    /// What parts a packet from its destination's switch, and the last hop from there.
    #[inline]
    fn trip(&self, query: &Query) -> (impl Iterator<Item = Gap> + Clone + use<'_>, Candidate) {
        let (goal, exit) = self.attachment(query.destination);
        (self.lattice().gaps(query.switch, goal), Candidate::eject(exit))
    }

    fn hops(&self, switch: u32, destination: u32) -> u32 {
        let (goal, _) = self.attachment(destination);
        match self {
            Self::Grid(grid) => grid.hops(switch, goal),
            Self::HyperX(hyperx) => hyperx.hops(switch, goal),
        }
    }

    /// Whether the shortest way across a gap is upwards; none if both ways round are equal.
    #[inline]
    fn heading(&self, gap: Gap) -> Option<bool> {
        if self.has_rings() { round_ring(gap) } else { Some(gap.there > gap.here) }
    }

    /// The links that narrow a gap.
    #[inline]
    fn bundle(&self, switch: u32, gap: Gap, upwards: bool) -> Bundle {
        match self {
            Self::Grid(grid) => {
                let express = grid.express_port(switch, gap);
                Bundle::of(grid, express.unwrap_or(Grid::port(gap.dimension, upwards)))
            }
            Self::HyperX(hyperx) => {
                let ports = hyperx.ports_across(gap);
                Bundle { first: Port(ports.start as u16), further: ports.start + 1..ports.end }
            }
        }
    }

    /// Which of the [classes](Self::classes) a hop takes: on a ring, the second once it has no
    /// dateline ahead. That follows from where the packet is, however it came there.
    #[inline]
    fn class(&self, gap: Gap, upwards: bool) -> u8 {
        u8::from(self.has_rings() && upwards == (gap.there > gap.here))
    }
}

/// Whether the shorter way round a ring is upwards; none if both are equal.
#[inline(always)]
pub(super) fn round_ring(Gap { side, here, there, .. }: Gap) -> Option<bool> {
    let up = there + side * u32::from(there <= here) - here;
    (2 * up != side).then_some(2 * up < side)
}

/// A reference path with a step for each class.
pub(super) fn classes(count: u32) -> Vec<Step> {
    (0..count).map(|phase| Step::new(LOCAL, phase as u8)).collect()
}

impl Bundle {
    #[inline]
    fn of(grid: &Grid, first: Port) -> Self {
        Self { first, further: grid.further_ports(first) }
    }

    #[inline]
    fn count(&self) -> u32 {
        1 + self.further.len() as u32
    }

    #[inline]
    fn hop(&self, nth: u32, step: u8) -> Candidate {
        let port = if nth == 0 { self.first } else { Port((self.further.start + nth - 1) as u16) };
        Candidate::along(port, step, LOCAL)
    }

    #[inline]
    fn hops(self, step: u8) -> impl Iterator<Item = Candidate> {
        (0..self.count()).map(move |nth| self.hop(nth, step))
    }

    #[inline]
    fn any_hop(&self, query: &mut Query, step: u8) -> Candidate {
        self.hop(query.random(self.count()), step)
    }
}
