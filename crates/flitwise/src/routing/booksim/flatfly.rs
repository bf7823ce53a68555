//! Valiant's routing and UGAL on BookSim's flattened butterfly.

use super::Function;
use crate::ids::Port;
use crate::routing::lattice::classes;
use crate::routing::{Candidate, Query, Routing, Step, Terrain, Traits, wandering};
use crate::settings::ConfigError;
use crate::topology::{HyperX, Topology};

/// By how much a detour's product of hops and flits must be the smaller.
const THRESHOLD: u32 = 2;

/// Each order of dimensions has a step to the waypoint, and one after it. The state is the
/// waypoint.
pub(super) struct ByWaypoint {
    hyperx: HyperX,
    path: Vec<Step>,
    is_adaptive: bool,
}

impl ByWaypoint {
    pub(super) fn new(terrain: &Terrain, function: Function) -> Result<Self, ConfigError> {
        Ok(Self {
            hyperx: terrain.expect::<HyperX>("hyperx")?.clone(),
            path: classes(if function == Function::UgalXyyx { 4 } else { 2 }),
            is_adaptive: function != Function::Valiant,
        })
    }

    /// The next hop to another switch.
    fn towards(&self, from: u32, to: u32, step: u8) -> Candidate {
        let mut gaps = self.hyperx.lattice().gaps(from, to);
        let gap = if step < 2 { gaps.next() } else { gaps.last() }.expect("the switches differ");
        Candidate::along(Port(self.hyperx.ports_across(gap).start as u16), step, HyperX::LOCAL)
    }

    /// UGAL's lie in the dimensions that the packet must cross anyway.
    fn draw_waypoint(&self, query: &mut Query, goal: u32) -> u32 {
        if !self.is_adaptive {
            return query.random(self.hyperx.switches());
        }
        let lattice = self.hyperx.lattice();
        lattice.gaps(query.switch, goal).fold(query.switch, |waypoint, gap| {
            lattice.moved(waypoint, gap.dimension, query.random(gap.side))
        })
    }

    fn distance(&self, from: u32, to: u32) -> u32 {
        self.hyperx.hops(from, to)
    }
}

impl Routing for ByWaypoint {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (here, (goal, exit)) = (query.switch, self.hyperx.attachment(query.destination));
        if here == goal {
            return candidates.push(Candidate::eject(exit));
        }
        let (step, waypoint) = match query.last_step {
            Some(step) => (step, query.state),
            None => {
                let order = query.random(self.path.len() as u32 / 2);
                (2 * order as u8, self.draw_waypoint(query, goal))
            }
        };
        let direct = self.towards(here, goal, step | 1);
        if step % 2 == 1 || waypoint == here {
            return candidates.push(direct);
        }
        let detour = self.towards(here, waypoint, step);
        let detour = Candidate { state: waypoint, ..detour.detour() };
        if query.last_step.is_some() || !self.is_adaptive {
            return candidates.push(detour);
        }
        let length = self.distance(here, waypoint) + self.distance(waypoint, goal);
        let direct_weight = query.queue(&direct).saturating_mul(self.distance(here, goal));
        let weight = query.queue(&detour).saturating_mul(length).saturating_add(THRESHOLD);
        candidates.extend([
            Candidate { weight: direct_weight, ..direct },
            Candidate { weight, ..detour },
        ]);
    }

    fn is_adaptive(&self) -> bool {
        self.is_adaptive
    }

    fn traits(&self) -> Traits {
        Traits { has_small_state: false, ..wandering() }
    }
}
