//! Fully progressive adaptive routing (FPAR) on Dragonfly+.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GLOBAL, LATE_GLOBAL, LATE_LOCAL, LOCAL, PATH, hop};
use crate::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, wandering};
use crate::settings::{ConfigError, Size};
use crate::topology::{DragonflyPlus, Place, Topology};

/// On a Dragonfly+: each switch takes the shortest queue of the shortest way on, unless all those
/// are long and that of a longer way is not. A detour passes a third group, through one spine or
/// through a leaf between two.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A queue is long if it exceeds this. The default depends on the switch.
    threshold: Option<Size>,
}

crate::register!(dyn RoutingModel, "fpar", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let topology = terrain.expect::<DragonflyPlus>("Dragonfly+")?.clone();
        Ok(Box::new(Fpar { topology, threshold: terrain.threshold(self.threshold.as_ref())? }))
    }
}

struct Fpar {
    topology: DragonflyPlus,
    threshold: u32,
}

impl Fpar {
    /// Adds detours to the minimal `candidates`: all if there are none, or else those that are due.
    fn add_detours(
        &self,
        query: &mut Query,
        detours: impl Iterator<Item = Candidate>,
        candidates: &mut Vec<Candidate>,
    ) {
        if candidates.iter().all(|hop| hop.weight > self.threshold) {
            let longest = if candidates.is_empty() { u32::MAX } else { self.threshold };
            let detours = detours.map(|hop| hop.weighed(query).detour());
            candidates.extend(detours.filter(|hop| hop.weight <= longest));
        }
    }

    fn leave_leaf(
        &self,
        query: &mut Query,
        (here, goal): (Place, u32),
        candidates: &mut Vec<Candidate>,
    ) {
        let (topology, up) = (&self.topology, self.topology.up_ports());
        let is_first = query.last_step.is_none();
        let climb = |spine| hop(up.start + spine, if is_first { LOCAL } else { LATE_LOCAL });
        let is_minimal =
            |spine| here.group == goal || topology.ports_to(here.group, spine, goal).len() > 0;
        let spines = 0..up.len() as u32;
        let minimal = spines.clone().filter(|&spine| is_minimal(spine));
        candidates.extend(minimal.map(|spine| climb(spine).weighed(query)));
        if is_first {
            let others =
                spines.filter(|&it| !is_minimal(it) && !topology.global_ports(it).is_empty());
            self.add_detours(query, others.map(climb), candidates);
        }
    }

    fn leave_spine(
        &self,
        query: &mut Query,
        (group, spine, goal): (u32, u32, u32),
        candidates: &mut Vec<Candidate>,
    ) {
        let (topology, came_by) = (&self.topology, query.last_step);
        let direct = topology.ports_to(group, spine, goal);
        let step = if came_by == Some(LOCAL) { GLOBAL } else { LATE_GLOBAL };
        candidates.extend(direct.clone().map(|port| hop(port, step).weighed(query)));
        if came_by == Some(LOCAL) {
            let ports = topology.global_ports(spine);
            let others = ports.filter(|&port| direct.clone().all(|direct| direct != port));
            self.add_detours(query, others.map(|port| hop(port, GLOBAL)), candidates);
        } else if came_by == Some(GLOBAL) && direct.len() < topology.parallel() as usize {
            self.add_detours(
                query,
                (0..topology.leaves()).map(|leaf| hop(leaf, LOCAL)),
                candidates,
            );
        }
    }
}

impl Routing for Fpar {
    fn reference_path(&self) -> &[Step] {
        &PATH
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (leaf, exit) = self.topology.attachment(query.destination);
        let (here, goal) = (self.topology.place(query.switch), self.topology.place(leaf));
        match self.topology.spine(here) {
            None if here == goal => candidates.push(Candidate::eject(exit)),
            None => self.leave_leaf(query, (here, goal.group), candidates),
            Some(_) if here.group == goal.group => {
                let step = if query.last_step == Some(LATE_GLOBAL) { LATE_LOCAL } else { LOCAL };
                candidates.push(hop(goal.member, step));
            }
            Some(spine) => self.leave_spine(query, (here.group, spine, goal.group), candidates),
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
