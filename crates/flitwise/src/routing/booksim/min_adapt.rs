//! BookSim's `min_adapt`. Its set of candidates keeps one of each priority, so the only adaptive
//! hop that is left is that of the lowest dimension.

use crate::routing::lattice::round_ring;
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits};
use crate::settings::{Chosen, ConfigError};
use crate::topology::{Grid, Topology};

/// The steps are one for each class of dimension order, which are the escapes and have the lowest
/// VCs. Then comes the adaptive step, or unranked one for each class that adds the adaptive VCs to it.
pub(super) struct MinAdapt {
    grid: Grid,
    escape: Box<dyn Routing>,
    classes: u8,
    path: Vec<Step>,
    is_ranked: bool,
}

impl MinAdapt {
    pub(super) fn new(terrain: &Terrain, is_ranked: bool) -> Result<Self, ConfigError> {
        let grid = terrain.topology_as::<Grid>().filter(|grid| grid.is_plain());
        let grid = grid.ok_or_else(|| terrain.misfit("plain mesh or torus"))?.clone();
        let escape = Chosen::<dyn RoutingModel>::of_kind("dimension_order").build(terrain)?;
        let classes = escape.reference_path().len() as u8;
        let step = |phase| Step { is_escape: phase < classes, ..Step::new(Grid::LOCAL, phase) };
        let path = (0..classes + if is_ranked { 1 } else { classes }).map(step).collect();
        Ok(Self { grid, escape, classes, path, is_ranked })
    }

    /// The class of the escape VC that the packet came on, if it did.
    fn escape_class(&self, query: &Query) -> Option<u8> {
        let step = query.last_step?;
        let class = match query.sensor.input_vc() {
            Some(vc) if !self.is_ranked && step >= self.classes => vc.0,
            _ => step,
        };
        (class < self.classes).then_some(class)
    }
}

impl Routing for MinAdapt {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let class = self.escape_class(query);
        query.delegate(&*self.escape, (query.destination, query.state, class, 0), candidates);
        let (goal, _) = self.grid.attachment(query.destination);
        let gap = self.grid.lattice().gaps(query.switch, goal).next();
        let (Some(gap), None, Some(escape)) = (gap, class, candidates.last_mut()) else { return };
        if !self.is_ranked {
            return escape.step = escape.step.map(|step| step + self.classes);
        }
        escape.weight = 1;
        let upwards =
            if self.grid.wraps() { round_ring(gap) == Some(true) } else { gap.there > gap.here };
        let hop = Candidate::along(Grid::port(gap.dimension, upwards), self.classes, Grid::LOCAL);
        candidates.push(Candidate { needs_room: true, ..hop });
    }

    fn room_needed(&self, _: u16) -> u16 {
        0
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        self.escape.hops(switch, destination)
    }

    /// Analysis takes it that a packet with room is sure of its hop.
    fn traits(&self) -> Traits {
        Traits { is_walkable: false, ..Traits::default() }
    }
}
