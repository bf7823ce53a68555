//! Minimal routing, by one name on every topology.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Routing, RoutingModel, Terrain, dragonfly};
use crate::settings::ConfigError;

/// On a dragonfly: at most a local, a global and a local hop. Elsewhere: the topology's default
/// routing.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn RoutingModel, "minimal", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        match terrain.default_routing() {
            model if model.kind() == "minimal" => Ok(Box::new(dragonfly::Minimal::new(terrain)?)),
            model => model.build(terrain),
        }
    }
}
