//! Universal globally adaptive load-balanced routing with local information (UGAL-L).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::DetourRule;
use super::valiant::Valiant;
use crate::config::{ConfigError, Size};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain};

/// On a dragonfly: the first switch chooses between the minimal path and one of Valiant's.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Detour if the minimal port's queue exceeds twice the detour's by more than this.
    /// The default depends on the switch.
    threshold: Option<Size>,
}

crate::register!(dyn RoutingModel, "ugal", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let rule = DetourRule::new(self.threshold.as_ref(), terrain)?;
        Ok(Box::new(Ugal { valiant: Valiant::new(terrain)?, rule }))
    }
}

struct Ugal {
    valiant: Valiant,
    rule: DetourRule,
}

impl Routing for Ugal {
    fn reference_path(&self) -> &[Step] {
        self.valiant.reference_path()
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let trip = self.valiant.paths.trip(query);
        let planned = self.valiant.follow(query, trip, query.state);
        if query.last_step.is_some() || trip.here == trip.goal {
            return candidates.push(planned);
        }
        self.rule.weigh(query, planned, |query| Some(self.valiant.start(query, trip)), candidates);
    }

    fn is_adaptive(&self) -> bool {
        true
    }
}
