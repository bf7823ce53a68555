//! Dimension order, upwards or downwards for each packet (O1TURN).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Space, classes};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, by_switch};
use crate::settings::ConfigError;

/// On a mesh, torus or HyperX: a packet's first switch decides whether it corrects the lowest
/// dimension first or the highest. Each order has its own VCs.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Takes the order whose first hop has the shorter queue, in place of tossing a coin.
    adaptive: bool,
}

crate::register!(dyn RoutingModel, "xy_yx", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let space = Space::new(terrain)?;
        let path = classes(2 * u32::from(space.classes()));
        Ok(Box::new(XyYx { space, path, adaptive: self.adaptive }))
    }
}

struct XyYx {
    space: Space,
    path: Vec<Step>,
    adaptive: bool,
}

impl Routing for XyYx {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (space, (mut gaps, exit)) = (&self.space, self.space.trip(query));
        let Some(lowest) = gaps.next() else { return candidates.push(exit) };
        let hop = |query: &mut Query, order: u8| {
            let gap = if order == 0 { lowest } else { gaps.clone().last().unwrap_or(lowest) };
            let upwards = space.heading(gap).unwrap_or_else(|| query.random(2) == 0);
            let step = order * space.classes() + space.class(gap, upwards);
            space.bundle(query.switch, gap, upwards).any_hop(query, step)
        };
        let order = match query.last_step {
            Some(step) => step / space.classes(),
            None if self.adaptive => {
                return candidates.extend([0, 1].map(|order| hop(query, order).weighed(query)));
            }
            None => query.random(2) as u8,
        };
        candidates.push(hop(query, order));
    }

    fn is_adaptive(&self) -> bool {
        self.adaptive
    }

    fn draws_ties(&self) -> bool {
        self.adaptive
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        Some(self.space.hops(switch, destination))
    }

    fn traits(&self) -> Traits {
        by_switch(None)
    }
}
