//! Shortest paths on any graph, in layers of VCs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Forwarding, Layered, Rules, tables};
use crate::routing::VcClasses;
use crate::routing::{Choice, Detours, Routing, RoutingModel, Spread, Terrain};
use crate::settings::{ConfigError, in_range};
use crate::topology::Topology;

/// More layers than this are not spent by default just for more paths.
const GENEROUS_LAYERS: u16 = 4;
const MOST_LAYERS: u16 = VcClasses::MOST as u16;

/// On any topology: shortest paths, with as many layers of VCs as keep them free of deadlock. It
/// finds ways round failures.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// How a packet chooses among the links that lie on a shortest path.
    choice: Choice,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
    /// What makes a path short.
    metric: Metric,
    /// Classes of VCs. Fewer rule out some shortest paths. By default enough for all of them, but
    /// no more than 4 unless some pair needs more.
    layers: Option<u16>,
    /// Whether each hop has a layer of its own, so that VCs go by distance. All shortest paths are
    /// then taken, and none round failures.
    layer_per_hop: bool,
    /// Whether VCs are used to avoid deadlock. If not, every hop may use every VC.
    deadlock_free: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Metric {
    /// Few links.
    Hops,
    /// A low sum of their latencies.
    Latency,
}

impl Default for Settings {
    fn default() -> Self {
        let (choice, metric) = (Choice::Destination, Metric::Hops);
        Self {
            choice,
            flows: None,
            metric,
            layers: None,
            layer_per_hop: false,
            deadlock_free: true,
        }
    }
}

crate::register!(dyn RoutingModel, "shortest_path", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let spread = Spread::new(self.choice, self.flows)?;
        if self.layers.is_some() && !self.deadlock_free {
            let problem =
                "without `deadlock_free` there are no layers, so this key would be ignored";
            return Err(ConfigError::new("layers", problem, "remove one of the two"));
        }
        let counts_latency = self.metric == Metric::Latency;
        if self.layer_per_hop && (counts_latency || self.layers.is_some() || !self.deadlock_free) {
            let problem = "it decides the layers, by counting hops";
            let fix = "remove it, or else `layers`, `metric` and `deadlock_free`";
            return Err(ConfigError::new("layer_per_hop", problem, fix));
        }
        if self.layer_per_hop && terrain.has_failures() {
            let problem = "ways round failures can have more hops than there are layers";
            return Err(ConfigError::new("layer_per_hop", problem, "remove it"));
        }
        let has_order = self.deadlock_free && !self.layer_per_hop;
        let rules = Rules { may_turn: true, has_order, counts_latency };
        let layers_for = |tables: &[Forwarding], paths: usize| {
            tables.iter().map(|table| table.turns[paths] + 1).max().unwrap_or(1)
        };
        let tables = tables(terrain, rules, |tables| layers_for(tables, 0) == 1)?;
        let fewest = match self.layer_per_hop {
            true => diameter(terrain.topology, &tables[0]),
            false => layers_for(&tables, 0),
        };
        let layers = self.layers.unwrap_or(layers_for(&tables, 1).min(GENEROUS_LAYERS).max(fewest));
        if layers < fewest || fewest > MOST_LAYERS {
            let problem =
                format!("shortest paths need {fewest} layers of VCs to be free of deadlock");
            let fix =
                format!("allow that many, up to {MOST_LAYERS}, or use the routing \"up_down\"");
            return Err(ConfigError::new("layers", problem, fix));
        }
        let layers = in_range("layers", layers, 1, MOST_LAYERS)? as u8;
        let warning = "shortest paths without layers of VCs can deadlock: `flitwise check` tells";
        let mut routing = Layered::new(terrain, tables, layers, spread);
        routing.has_layer_per_hop = self.layer_per_hop;
        if !counts_latency {
            routing.detours = Detours::None;
        }
        if !self.deadlock_free {
            routing.warning = Some(warning.into());
        }
        Ok(Box::new(routing))
    }
}

/// The most hops between two switches with endpoints.
fn diameter(topology: &dyn Topology, table: &Forwarding) -> u16 {
    let edges = topology.edge_switches();
    let hops = edges.iter().flat_map(|from| edges.iter().filter_map(|to| table.hops(from.0, to.0)));
    hops.fold(1, u32::max).min(u16::MAX.into()) as u16
}
