//! Planar-adaptive routing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Space, classes};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, by_switch};
use crate::settings::ConfigError;

/// On a mesh: the shorter queue of the lowest dimension still to go and the one after it. Three
/// classes of VCs serve any number of dimensions.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn RoutingModel, "planar_adaptive", Settings);

/// The class of a plane's first dimension. Its second has one for each heading in the first, so
/// that no packet of a class can come back to a switch.
const LEADING: u8 = 2;

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let space = Space::Grid(Space::mesh(terrain)?);
        Ok(Box::new(PlanarAdaptive { space, path: classes(3) }))
    }
}

struct PlanarAdaptive {
    space: Space,
    path: Vec<Step>,
}

impl Routing for PlanarAdaptive {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (mut gaps, exit) = self.space.trip(query);
        let Some(first) = gaps.next() else { return candidates.push(exit) };
        let second = gaps.next().filter(|gap| gap.dimension == first.dimension + 1);
        let second = second.map(|gap| (gap, u8::from(first.there < first.here)));
        for (gap, class) in [(first, LEADING)].into_iter().chain(second) {
            let hops = self.space.bundle(query.switch, gap, gap.there > gap.here).hops(class);
            candidates.extend(hops.map(|hop| hop.weighed(query)));
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn draws_ties(&self) -> bool {
        true
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        Some(self.space.hops(switch, destination))
    }

    fn traits(&self) -> Traits {
        by_switch(None)
    }
}
