//! Minimal adaptive routing with escape VCs (Duato's protocol).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LOCAL, Space};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, by_switch};
use crate::settings::{ConfigError, in_range};

/// On a mesh, torus or HyperX: of the hops that lead nearer and have room for the whole packet, the
/// one with the shortest queue. If there is none, dimension order on an escape VC.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Among how many of the dimensions still to go, lowest first, a packet chooses. By default
    /// all; with 1 it keeps to dimension order.
    dimensions: Option<u32>,
    /// Whether a packet that has taken an escape VC keeps to those.
    stay_on_escape: bool,
}

crate::register!(dyn RoutingModel, "minimal_adaptive", Settings);

/// The escapes' steps come after this one.
const ADAPTIVE: u8 = 0;

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let space = Space::new(terrain)?;
        let dimensions = in_range("dimensions", self.dimensions.unwrap_or(u32::MAX), 1, u32::MAX)?;
        let step = |phase| Step { is_escape: phase != ADAPTIVE, ..Step::new(LOCAL, phase) };
        Ok(Box::new(MinimalAdaptive {
            path: (0..=space.classes()).map(step).collect(),
            space,
            dimensions: dimensions as usize,
            stays_on_escape: self.stay_on_escape,
        }))
    }
}

struct MinimalAdaptive {
    space: Space,
    path: Vec<Step>,
    dimensions: usize,
    stays_on_escape: bool,
}

impl Routing for MinimalAdaptive {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (space, (gaps, exit)) = (&self.space, self.space.trip(query));
        let Some(lowest) = gaps.clone().next() else { return candidates.push(exit) };
        // Every other switch of a ring sends ties upwards, which loads both ways alike.
        let upwards = space.heading(lowest).unwrap_or(lowest.here % 2 == 0);
        let step = ADAPTIVE + 1 + space.class(lowest, upwards);
        let escapes = space.bundle(query.switch, lowest, upwards).hops(step);
        if self.stays_on_escape && query.last_step.is_some_and(|step| step != ADAPTIVE) {
            return candidates.extend(escapes);
        }
        for gap in gaps.take(self.dimensions) {
            let heading = space.heading(gap);
            for upwards in [true, false].into_iter().filter(|&way| heading != Some(!way)) {
                let hops = space.bundle(query.switch, gap, upwards).hops(ADAPTIVE);
                candidates
                    .extend(hops.map(|hop| Candidate { needs_room: true, ..hop.weighed(query) }));
            }
        }
        candidates.extend(escapes.map(|hop| Candidate { weight: u32::MAX, ..hop }));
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
