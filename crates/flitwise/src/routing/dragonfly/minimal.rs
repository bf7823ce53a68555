//! Minimal routing on the dragonfly.

use std::hint::select_unpredictable;

use super::{BETWEEN_GROUPS, FROM_GATEWAY, G, L, Paths, TRAITS, WITHIN_GROUP};
use crate::routing::{
    Candidate, Detours, Outline, Position, Query, Routing, Step, Terrain, Traits,
};
use crate::settings::ConfigError;
use crate::topology::{Dragonfly, Topology};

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

    /// Works out every case and then picks one, since which applies is unpredictable.
    fn sure_hop(&self, at: &Position) -> Option<Candidate> {
        let Paths { topology, gateways, parallel: 1, next_step, .. } = &self.0 else { return None };
        let (switch, exit) = topology.attachment(at.destination);
        let (here, goal) = (topology.place(at.switch), topology.place(switch));
        let is_near = here.group == goal.group;
        let index =
            select_unpredictable(is_near, 0, Dragonfly::group_index(here.group, goal.group));
        let (gateway, global_port) = gateways[index as usize];
        let member = select_unpredictable(is_near, goal.member, gateway);
        let is_there = member == here.member;
        let port =
            select_unpredictable(is_there, global_port, topology.local_port(here.member, member));
        let rest = select_unpredictable(is_there, FROM_GATEWAY, BETWEEN_GROUPS);
        let step =
            next_step[at.last_step.map_or(0, |step| usize::from(step) + 1)][usize::from(is_there)];
        let hop = Candidate::hop(port, step, select_unpredictable(is_near, WITHIN_GROUP, rest));
        Some(hop.unless_arrived(is_near & is_there, exit))
    }

    fn outline(&self) -> Option<Outline> {
        self.0.outline()
    }

    fn traits(&self) -> Traits {
        Traits { has_small_state: true, detours: Detours::None, ..TRAITS }
    }
}
