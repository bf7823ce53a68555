//! Those of BookSim's routing functions that none of our own routings matches.

mod anynet;
mod flatfly;
mod min_adapt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Routing, RoutingModel, Terrain, dragonfly};
use crate::settings::ConfigError;
use crate::topology::Dragonfly;

/// One of BookSim's routing functions, faults included. BookSim files use these where our routing
/// of the same idea would give other figures.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Which one.
    function: Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Function {
    /// On any graph: one path of least latency for each pair, with no guard against deadlock.
    Min,
    /// On a mesh or torus: dimension order, on an escape VC only if no other is free, and from
    /// then on.
    MinAdapt,
    /// The same under an allocator that knows no preferences, and so gives escape VCs as readily
    /// as others. Its phases overlap, which takes the VC policy `listed`.
    MinAdaptUnranked,
    /// On a HyperX: by any switch, unless the packet comes by its destination first.
    Valiant,
    /// On a HyperX or a dragonfly, with BookSim's waypoints, thresholds and phases.
    Ugal,
    /// On a HyperX: the same, and each packet takes the dimensions upwards or downwards.
    UgalXyyx,
}

crate::register!(dyn RoutingModel, "booksim", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        Ok(match self.function {
            Function::Min => Box::new(anynet::Quickest::new(terrain)?),
            Function::MinAdapt | Function::MinAdaptUnranked => {
                Box::new(min_adapt::MinAdapt::new(terrain, self.function == Function::MinAdapt)?)
            }
            Function::Ugal if terrain.topology_as::<Dragonfly>().is_some() => {
                Box::new(dragonfly::BookSimUgal::new(terrain)?)
            }
            function => Box::new(flatfly::ByWaypoint::new(terrain, function)?),
        })
    }
}
