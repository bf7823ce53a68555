//! Randomised, oblivious, multi-phase, minimal routing (ROMM), in two phases.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bundle, Space, classes};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, by_switch};
use crate::settings::ConfigError;
use crate::topology::{Gap, Grid, Topology};

/// On a mesh: in dimension order to a random switch of the box that the source and the destination
/// span, and on from there on other VCs. It takes no express link.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn RoutingModel, "romm", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        Ok(Box::new(Romm { mesh: Space::mesh(terrain)?, path: classes(2) }))
    }
}

/// The random switch is never named. To go on with a chance of r in r + 1, while r links are left in
/// a dimension, stops at each coordinate equally often. The state is that dimension.
struct Romm {
    mesh: Grid,
    path: Vec<Step>,
}

fn length(gap: &Gap) -> u32 {
    gap.here.abs_diff(gap.there)
}

impl Routing for Romm {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (goal, exit) = self.mesh.attachment(query.destination);
        let gaps = self.mesh.lattice().gaps(query.switch, goal);
        let Some(lowest) = gaps.clone().next() else {
            return candidates.push(Candidate::eject(exit));
        };
        let from = if query.last_step == Some(1) { usize::MAX } else { query.state as usize };
        let mut open = gaps.filter(|gap| gap.dimension >= from);
        let (gap, phase, state) = match open.find(|gap| query.random(length(gap) + 1) > 0) {
            Some(gap) => (gap, 0, gap.dimension as u32),
            None => (lowest, 1, 0),
        };
        let bundle = Bundle::of(&self.mesh, Grid::port(gap.dimension, gap.there > gap.here));
        candidates.push(Candidate { state, ..bundle.any_hop(query, phase) });
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        let gaps = self.mesh.lattice().gaps(switch, self.mesh.attachment(destination).0);
        Some(gaps.map(|gap| length(&gap)).sum())
    }

    fn traits(&self) -> Traits {
        by_switch(None)
    }
}
