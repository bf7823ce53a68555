//! Dimension order in rounds, which leave congested dimensions for later.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Rows, weigh};
use crate::ids::MAX_VCS;
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, wandering};
use crate::settings::{ConfigError, Size, in_range};

/// On a HyperX: goes through the dimensions in order, several times. In every round but the last a
/// packet may skip a dimension for one with a shorter queue. Each round has its own VCs.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Rounds, with the last.
    rounds: u32,
    /// Whether a packet may take one detour in each dimension, which doubles the VCs.
    allow_detours: bool,
    /// By how much a hop must win for each dimension that it skips, and for being a detour. The
    /// default depends on the switch.
    threshold: Option<Size>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { rounds: 2, allow_detours: false, threshold: None }
    }
}

crate::register!(dyn RoutingModel, "skipping_dimensions", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let rounds = in_range("rounds", self.rounds, 1, MAX_VCS / 2)?;
        let threshold = terrain.threshold(self.threshold.as_ref())?;
        Ok(Box::new(SkippingDimensions::new(terrain, rounds, self.allow_detours, threshold)?))
    }
}

/// The state is twice the first dimension that the round has not passed, plus one after a detour.
pub(super) struct SkippingDimensions {
    rows: Rows,
    rounds: u8,
    /// The classes of a round. The second is for the hop after a detour.
    classes: u8,
    threshold: u32,
}

impl SkippingDimensions {
    pub(super) fn new(
        terrain: &Terrain,
        rounds: u32,
        detours: bool,
        threshold: u32,
    ) -> Result<Self, ConfigError> {
        let classes = 1 + u8::from(detours);
        let rows = Rows::new(terrain, |_| rounds * u32::from(classes))?;
        Ok(Self { rows, rounds: rounds as u8, classes, threshold })
    }
}

impl Routing for SkippingDimensions {
    fn reference_path(&self) -> &[Step] {
        &self.rows.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let gaps = self.rows.gaps(query, candidates);
        let links = gaps.clone().count() as u32;
        let (mut from, after_detour) = (query.state as usize / 2, query.state % 2 == 1);
        let mut round = query.last_step.unwrap_or(0) / self.classes;
        if gaps.clone().all(|gap| gap.dimension < from) {
            (round, from) = (round + 1, 0);
        }
        let step = round * self.classes + u8::from(after_detour);
        let choices = if after_detour || round + 1 == self.rounds { 1 } else { usize::MAX };
        for (skipped, gap) in (0..).zip(gaps.filter(|gap| gap.dimension >= from).take(choices)) {
            let (state, handicap) = (2 * gap.dimension as u32, skipped * (self.threshold + 1));
            let hops = self.rows.across(gap, step).map(|hop| Candidate { state: state + 2, ..hop });
            weigh(query, hops, (links, handicap), candidates);
            if self.classes > 1 && !after_detour {
                let hops =
                    self.rows.aside(gap, step).map(|hop| Candidate { state: state + 1, ..hop });
                weigh(query, hops, (links + 1, handicap + self.threshold + 1), candidates);
            }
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
