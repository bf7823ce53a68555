//! Minimal routing on the dragonfly.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{G, L, Paths};
use crate::config::ConfigError;
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain};

/// On a dragonfly: at most a local, a global and a local hop.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn RoutingModel, "minimal", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        Ok(Box::new(Minimal(Paths::new(terrain, &[L, G, L])?)))
    }
}

struct Minimal(Paths);

impl Routing for Minimal {
    fn reference_path(&self) -> &[Step] {
        &self.0.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        candidates.push(self.0.minimal(query, self.0.trip(query)));
    }
}
