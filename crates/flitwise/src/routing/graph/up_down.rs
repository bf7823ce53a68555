//! Up*/down* routing (Schroeder et al., 1991).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Layered, Rules, tables};
use crate::routing::{Choice, Routing, RoutingModel, Spread, Terrain};
use crate::settings::ConfigError;

/// On any topology: the shortest paths that never go up after going down, which need one VC. Up is
/// away from the endpoints if that joins them all, and otherwise towards a central switch. It finds
/// ways round failures.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// How a packet chooses among the links that lie on such a path.
    choice: Choice,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { choice: Choice::Destination, flows: None }
    }
}

crate::register!(dyn RoutingModel, "up_down", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let spread = Spread::new(self.choice, self.flows)?;
        let rules = Rules { may_turn: false, has_order: true, counts_latency: false };
        let tables = tables(terrain, rules, |all| all.iter().all(|table| !table.strands_packets))?;
        Ok(Box::new(Layered::new(terrain, tables, 1, spread)))
    }
}
