//! Dimensionally adaptive, load-balanced routing (DAL).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::skipping_dimensions::SkippingDimensions;
use super::{Rows, next_step, weigh};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, wandering};
use crate::settings::{ConfigError, Size, in_range};

/// With the hops of the longest shortest path, these take all VCs that a link may have.
const MAX_DETOURS: u32 = 40;

/// On a HyperX: each switch may send a packet to another switch of a row than the one that it is
/// bound for. It takes the hop whose queue, times the links left to go, is least.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Whether it keeps to dimension order, which needs just two classes of VCs. Otherwise each
    /// hop of a path has its own.
    in_order: bool,
    /// The most detours of a packet, in whichever dimensions. By default one in each.
    detours: Option<u32>,
    /// By how much a detour must win. The default depends on the switch.
    threshold: Option<Size>,
}

crate::register!(dyn RoutingModel, "dal", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let threshold = terrain.threshold(self.threshold.as_ref())?;
        let detours = self.detours.map(|it| in_range("detours", it, 0, MAX_DETOURS)).transpose()?;
        if !self.in_order {
            let rows = Rows::new(terrain, |diameter| diameter + detours.unwrap_or(diameter))?;
            return Ok(Box::new(Dal { rows, threshold, once_per_dimension: detours.is_none() }));
        }
        if detours.is_some() {
            let problem =
                "in order, a packet has one in each dimension, so this key would be ignored";
            return Err(ConfigError::new("detours", problem, "remove it, or `in_order`"));
        }
        Ok(Box::new(SkippingDimensions::new(terrain, 1, true, threshold)?))
    }
}

/// The state has a bit for each dimension that has had its detour and is still to be corrected.
struct Dal {
    rows: Rows,
    threshold: u32,
    once_per_dimension: bool,
}

impl Routing for Dal {
    fn reference_path(&self) -> &[Step] {
        &self.rows.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (rows, step, spent) = (&self.rows, next_step(query), query.state);
        let gaps = rows.gaps(query, candidates);
        let links = gaps.clone().count() as u32;
        for gap in gaps.clone() {
            let state = spent & !(1 << gap.dimension);
            let hops = rows.across(gap, step).map(|hop| Candidate { state, ..hop });
            weigh(query, hops, (links, 0), candidates);
        }
        if u32::from(step) + links >= rows.path.len() as u32 {
            return;
        }
        for gap in gaps.filter(|gap| spent & 1 << gap.dimension == 0) {
            let state = spent | u32::from(self.once_per_dimension) << gap.dimension;
            let hops = rows.aside(gap, step).map(|hop| Candidate { state, ..hop });
            weigh(query, hops, (links + 1, self.threshold + 1), candidates);
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn draws_ties(&self) -> bool {
        true
    }

    fn traits(&self) -> Traits {
        let dimensions = self.rows.hyperx.lattice().sides().len();
        Traits { has_small_state: dimensions <= u8::BITS as usize, ..wandering() }
    }
}
