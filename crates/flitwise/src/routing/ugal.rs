//! Universal globally adaptive load-balanced routing with local information (UGAL-L).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::valiant::Journeys;
use super::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, dragonfly};
use crate::settings::{Chosen, ConfigError, Size};

/// The first switch chooses between the minimal path and one of Valiant's, by the product of each
/// path's length and the queue before its first hop. On a dragonfly a detour counts as twice as long.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Detour if the minimal path's product exceeds the detour's by more than this.
    /// The default depends on the switch.
    threshold: Option<Size>,
    /// The routing of the minimal path and of each half of a detour. By default, the topology's
    /// minimal routing.
    over: Option<Chosen<dyn RoutingModel>>,
}

crate::register!(dyn RoutingModel, "ugal", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        build(terrain, terrain.threshold(self.threshold.as_ref())?, self.over.as_ref())
    }
}

pub(super) fn build(
    terrain: &Terrain,
    threshold: u32,
    over: Option<&Chosen<dyn RoutingModel>>,
) -> Result<Box<dyn Routing>, ConfigError> {
    if terrain.is_whole_dragonfly() && over.is_none() {
        return Ok(Box::new(dragonfly::Ugal::new(terrain, threshold)?));
    }
    Ok(Box::new(Ugal { journeys: Journeys::new(terrain, over)?, threshold }))
}

struct Ugal {
    journeys: Journeys,
    threshold: u32,
}

impl Routing for Ugal {
    fn reference_path(&self) -> &[Step] {
        &self.journeys.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        self.journeys.go_on(query, candidates);
        let chooses = query.last_step.is_none() && !self.journeys.is_home(query);
        let Some(waypoint) = chooses.then(|| self.journeys.draw_waypoint(query)).flatten() else {
            return;
        };
        let minimal = candidates.len();
        self.journeys.set_off(query, waypoint, candidates);
        let lengths = self.journeys.lengths(query, waypoint).unwrap_or([1, 2]);
        for (index, hop) in candidates.iter_mut().enumerate() {
            let detours = u32::from(index >= minimal);
            // The base routing may have given an escape more weight than its queue.
            let product =
                query.queue(hop).max(hop.weight).saturating_mul(lengths[detours as usize]);
            // The last bit settles a tie in favour of the minimal path.
            hop.weight =
                product.saturating_add(detours * self.threshold).min(u32::MAX / 2) * 2 + detours;
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn draws_ties(&self) -> bool {
        self.journeys.base.draws_ties()
    }

    fn waypoint(&self, hop: &Candidate) -> Option<u32> {
        self.journeys.waypoint(hop)
    }

    fn traits(&self) -> Traits {
        self.journeys.traits()
    }

    fn warning(&self) -> Option<String> {
        self.journeys.base.warning()
    }
}
