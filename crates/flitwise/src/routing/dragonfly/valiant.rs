//! Valiant's randomised routing on the dragonfly.

use super::{BETWEEN_GROUPS, G, L, Paths, TRAITS, Trip, WITHIN_GROUP};
use crate::routing::{Candidate, Outline, Query, Routing, Step, Terrain, Traits};
use crate::settings::ConfigError;
use crate::topology::Topology;

/// A packet's state is one more than its waypoint, or zero once it has none ahead.
pub(in crate::routing) struct Valiant {
    pub(super) paths: Paths,
}

impl Valiant {
    pub(in crate::routing) fn new(terrain: &Terrain) -> Result<Self, ConfigError> {
        Ok(Self { paths: Paths::new(terrain, &[L, G, L, L, G, L])? })
    }

    /// The first hop towards a newly drawn waypoint.
    pub(super) fn start(&self, query: &mut Query, trip: Trip) -> Candidate {
        let (members, switches) = (self.paths.topology.members(), self.paths.topology.switches());
        let first_here = trip.here.group * members;
        let waypoint = if trip.goal.group == trip.here.group {
            first_here + query.random(members)
        } else {
            (first_here + members + query.random(switches - members)) % switches
        };
        self.follow(query, trip, waypoint + 1)
    }

    /// The next hop of a packet in `state`.
    pub(super) fn follow(&self, query: &mut Query, trip: Trip, state: u32) -> Candidate {
        if state == 0 || state - 1 == query.switch || trip.here == trip.goal {
            return self.paths.minimal(query, trip);
        }
        let waypoint = self.paths.topology.place(state - 1);
        let hop = self.paths.towards(query, trip.here, waypoint);
        if waypoint == trip.goal {
            return hop;
        }
        let onwards = if waypoint.group == trip.goal.group { WITHIN_GROUP } else { BETWEEN_GROUPS };
        let escape = if trip.here.group == trip.goal.group { WITHIN_GROUP } else { BETWEEN_GROUPS };
        Candidate { state, rest: hop.rest.then(onwards), escape, ..hop.detour() }
    }
}

impl Routing for Valiant {
    fn reference_path(&self) -> &[Step] {
        &self.paths.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let trip = self.paths.trip(query);
        candidates.push(match query.last_step {
            None => self.start(query, trip),
            Some(_) => self.follow(query, trip, query.state),
        });
    }

    fn outline(&self) -> Option<Outline> {
        self.paths.outline()
    }

    fn fall_back(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        self.paths.fall_back(query, candidates);
    }

    fn traits(&self) -> Traits {
        TRAITS
    }
}
