//! Minimal routing on the dragonfly.

use super::{G, L, Paths, TRAITS};
use crate::config::ConfigError;
use crate::routing::{Candidate, Detours, Outline, Query, Routing, Step, Terrain, Traits};

pub(in crate::routing) struct Minimal(Paths);

impl Minimal {
    pub(in crate::routing) fn new(terrain: &Terrain) -> Result<Self, ConfigError> {
        Paths::new(terrain, &[L, G, L]).map(Self)
    }
}

impl Routing for Minimal {
    fn reference_path(&self) -> &[Step] {
        &self.0.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        candidates.push(self.0.minimal(query, self.0.trip(query)));
    }

    fn outline(&self) -> Option<Outline> {
        self.0.outline()
    }

    fn traits(&self) -> Traits {
        Traits { has_small_state: true, detours: Detours::None, ..TRAITS }
    }
}
