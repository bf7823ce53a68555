//! A first hop wherever the queue is shortest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Rows, hop, next_step};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, wandering};
use crate::settings::ConfigError;
use crate::topology::Topology;

/// On a HyperX: a packet leaves its first switch by the shortest of all queues, wherever that leads,
/// and then takes a shortest path.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Whether that path keeps to dimension order, on one class of VCs. Otherwise each hop takes
    /// the shortest queue that corrects a coordinate, and has its own.
    in_order: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { in_order: true }
    }
}

crate::register!(dyn RoutingModel, "least_congested", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let rows = Rows::new(terrain, |diameter| 1 + if self.in_order { 1 } else { diameter })?;
        Ok(Box::new(LeastCongested { rows, in_order: self.in_order }))
    }
}

struct LeastCongested {
    rows: Rows,
    in_order: bool,
}

impl Routing for LeastCongested {
    fn reference_path(&self) -> &[Step] {
        &self.rows.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (hyperx, gaps) = (&self.rows.hyperx, self.rows.gaps(query, candidates));
        if query.last_step.is_some() {
            let (step, choices) =
                if self.in_order { (1, 1) } else { (next_step(query), usize::MAX) };
            let hops = gaps.take(choices).flat_map(|gap| self.rows.across(gap, step));
            candidates.extend(hops.map(|hop| hop.weighed(query)));
        } else if candidates.is_empty() {
            candidates.extend((hyperx.ports_along(0).start..hyperx.radix()).map(|port| {
                let is_minimal = gaps.clone().any(|gap| hyperx.ports_across(gap).contains(&port));
                Candidate { is_detour: !is_minimal, ..hop(port, 0) }.weighed(query)
            }));
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn draws_ties(&self) -> bool {
        true
    }

    fn traits(&self) -> Traits {
        wandering()
    }
}
