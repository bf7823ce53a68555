//! Minimal routing on a HyperX, through the dimensions in any order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Rows, next_step};
use crate::routing::{
    Candidate, Choice, Query, Routing, RoutingModel, Spread, Step, Terrain, Traits, by_switch,
};
use crate::settings::ConfigError;
use crate::topology::Topology;

/// On a HyperX: any hop that corrects a coordinate. Each hop of a path has its own VCs.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// How a packet chooses among those hops.
    choice: Choice,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { choice: Choice::Adaptive, flows: None }
    }
}

crate::register!(dyn RoutingModel, "any_order", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let rows = Rows::new(terrain, |diameter| diameter)?;
        Ok(Box::new(AnyOrder { rows, spread: Spread::new(self.choice, self.flows)? }))
    }
}

struct AnyOrder {
    rows: Rows,
    spread: Spread,
}

impl Routing for AnyOrder {
    fn reference_path(&self) -> &[Step] {
        &self.rows.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let step = next_step(query);
        let hops = self.rows.gaps(query, candidates).flat_map(|gap| self.rows.across(gap, step));
        let count = hops.clone().count() as u32;
        if count > 0 {
            let share = self.rows.hyperx.lattice().digit_sum(query.destination);
            let hop = |nth| hops.clone().nth(nth as usize).expect("it was counted");
            self.spread.offer(query, (count, share), hop, candidates);
        }
    }

    fn is_adaptive(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn draws_ties(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        let hyperx = &self.rows.hyperx;
        Some(hyperx.hops(switch, hyperx.attachment(destination).0))
    }

    fn traits(&self) -> Traits {
        by_switch(Some(self.spread))
    }
}
