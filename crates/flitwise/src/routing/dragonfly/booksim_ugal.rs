//! BookSim's UGAL on the dragonfly.

use super::{DetourRule, G, L, Paths, TRAITS, Trip};
use crate::routing::{Candidate, Detours, Query, Routing, Step, Terrain, Traits};
use crate::settings::ConfigError;
use crate::topology::Topology;

const RULE: DetourRule = DetourRule { threshold: 30 };
/// The whole way to the waypoint is one phase, so it can close a cycle.
const PHASES: [u8; 6] = [0, 0, 0, 1, 2, 2];

const TO_FIRST_GATEWAY: u8 = 0;
const TO_WAYPOINT_GROUP: u8 = 1;
const TO_WAYPOINT: u8 = 2;
const FROM_WAYPOINT: u8 = 3;
const TO_GOAL_GROUP: u8 = 4;
const TO_GOAL: u8 = 5;

/// On the way to its waypoint, a packet's state is that switch.
pub(in crate::routing) struct BookSimUgal {
    paths: Paths,
}

impl BookSimUgal {
    pub(in crate::routing) fn new(terrain: &Terrain) -> Result<Self, ConfigError> {
        let mut paths = Paths::new(terrain, &[L, G, L, L, G, L])?;
        paths.reference.iter_mut().zip(PHASES).for_each(|(step, phase)| step.phase = phase);
        Ok(Self { paths })
    }

    fn with_step(&self, hop: Candidate, local: u8, global: u8) -> Candidate {
        let step = if self.paths.topology.is_global(hop.port) { global } else { local };
        Candidate { step: hop.step.map(|_| step), ..hop }
    }

    /// It does not stop at the destination, should it come by there.
    fn detour(&self, query: &mut Query, trip: Trip, waypoint: u32) -> Candidate {
        let hop = self.paths.towards(query, trip.here, self.paths.topology.place(waypoint));
        let local = if query.last_step.is_some() { TO_WAYPOINT } else { TO_FIRST_GATEWAY };
        let hop = self.with_step(hop, local, TO_WAYPOINT_GROUP);
        Candidate { state: waypoint, ..hop.detour() }
    }
}

impl Routing for BookSimUgal {
    fn reference_path(&self) -> &[Step] {
        &self.paths.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (topology, trip) = (&self.paths.topology, self.paths.trip(query));
        let local = match query.last_step {
            Some(step) if step <= TO_WAYPOINT && query.state != query.switch => {
                return candidates.push(self.detour(query, trip, query.state));
            }
            Some(TO_GOAL_GROUP) => TO_GOAL,
            None if trip.here.group == trip.goal.group => TO_GOAL,
            _ => FROM_WAYPOINT,
        };
        let minimal = self.with_step(self.paths.minimal(query, trip), local, TO_GOAL_GROUP);
        if query.last_step.is_some() || local == TO_GOAL {
            return candidates.push(minimal);
        }
        let detour = |query: &mut Query| {
            let waypoint = query.random(topology.switches());
            let is_abroad = topology.place(waypoint).group != trip.here.group;
            is_abroad.then(|| self.detour(query, trip, waypoint))
        };
        RULE.weigh(query, minimal, detour, candidates);
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn traits(&self) -> Traits {
        Traits { detours: Detours::Unplanned, ..TRAITS }
    }
}
