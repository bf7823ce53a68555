//! UGAL on the dragonfly.

use super::{DetourRule, TRAITS, Valiant};
use crate::routing::{Candidate, Outline, Query, Routing, Step, Terrain, Traits};
use crate::settings::ConfigError;

pub(in crate::routing) struct Ugal {
    pub(super) valiant: Valiant,
    rule: DetourRule,
}

impl Ugal {
    pub(in crate::routing) fn new(terrain: &Terrain, threshold: u32) -> Result<Self, ConfigError> {
        Ok(Self { valiant: Valiant::new(terrain)?, rule: DetourRule { threshold } })
    }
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

    fn outline(&self) -> Option<Outline> {
        self.valiant.paths.outline()
    }

    fn fall_back(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        self.valiant.paths.fall_back(query, candidates);
    }

    fn traits(&self) -> Traits {
        TRAITS
    }
}
