//! Routing on the dragonfly, and the paths that its algorithms share.

mod booksim_ugal;
mod minimal;
mod news;
mod par;
mod piggyback;
mod slingshot;
mod ugal;
mod valiant;

pub(super) use booksim_ugal::BookSimUgal;
pub(super) use minimal::Minimal;
pub(super) use par::Par;
pub(super) use ugal::Ugal;
pub(super) use valiant::Valiant;

use super::{Candidate, Detours, Hops, Outline, Query, Step, Terrain, Traits};
use crate::ids::{LinkKind, Port};
use crate::settings::ConfigError;
use crate::topology::{Dragonfly, Place, Topology};

const L: LinkKind = Dragonfly::LOCAL;
const G: LinkKind = Dragonfly::GLOBAL;
const WITHIN_GROUP: Hops = Hops::of(&[L]);
const FROM_GATEWAY: Hops = Hops::of(&[G, L]);
const BETWEEN_GROUPS: Hops = Hops::of(&[L, G, L]);
const TRAITS: Traits = Traits {
    is_walkable: true,
    goes_by_switch: true,
    has_small_state: false,
    avoids_failures: false,
    is_slow: false,
    notes_add_no_hops: true,
    hears_neighbours: false,
    reads_bias: false,
    detours: Detours::FromFirstSwitch,
};

/// Minimal paths between switches, as steps of a reference path.
struct Paths {
    topology: Dragonfly,
    reference: Vec<Step>,
    /// The first local and global step at or after each step.
    next_step: Vec<[u8; 2]>,
    /// For each other group, the members and ports that reach it.
    gateways: Vec<(u32, Port)>,
    parallel: usize,
}

/// A packet's switch and that of its destination.
#[derive(Clone, Copy)]
struct Trip {
    here: Place,
    goal: Place,
    exit: Port,
}

impl Paths {
    fn new(terrain: &Terrain, kinds: &[LinkKind]) -> Result<Self, ConfigError> {
        let topology: &Dragonfly = terrain.expect("dragonfly")?;
        if !topology.is_plain() {
            return Err(
                terrain.misfit("dragonfly with one link between any two switches of a group")
            );
        }
        Ok(Self::on(topology, kinds))
    }

    fn on(topology: &Dragonfly, kinds: &[LinkKind]) -> Self {
        // A local hop may share the phase of the global hop before it: no cycle closes that way.
        let mut phase = 0;
        let step = |(index, &kind): (usize, &LinkKind)| {
            phase += u8::from(index > 0 && (kinds[index - 1], kind) != (G, L));
            Step::new(kind, phase)
        };
        let next = |from: usize, kind| (from..kinds.len()).find(|&step| kinds[step] == kind);
        let next_step =
            |from| [L, G].map(|kind| next(from, kind).map_or(u8::MAX, |step| step as u8));
        let others = topology.groups() - 1;
        let gateways: Vec<_> = (0..others).flat_map(|group| topology.gateways(group)).collect();
        Self {
            topology: topology.clone(),
            reference: kinds.iter().enumerate().map(step).collect(),
            next_step: (0..=kinds.len()).map(next_step).collect(),
            parallel: gateways.len() / others.max(1) as usize,
            gateways,
        }
    }

    fn outline(&self) -> Option<Outline> {
        let kinds: Vec<_> = self.reference.iter().map(|step| step.kind).collect();
        Some(Outline { minimal: BETWEEN_GROUPS, longest: Some(Hops::of(&kinds)) })
    }

    fn fall_back(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        candidates.push(self.minimal(query, self.trip(query)));
    }

    #[inline(always)]
    fn trip(&self, query: &Query) -> Trip {
        let (switch, exit) = self.topology.attachment(query.destination);
        Trip { here: self.topology.place(query.switch), goal: self.topology.place(switch), exit }
    }

    /// A hop through `port`, as the next step of its link kind.
    #[inline(always)]
    fn hop(&self, query: &Query, port: Port, rest: Hops) -> Candidate {
        let from = query.last_step.map_or(0, |step| usize::from(step) + 1);
        Candidate::hop(port, self.next_step[from][usize::from(self.topology.is_global(port))], rest)
    }

    /// The members and ports that reach another group.
    #[inline(always)]
    fn gateways(&self, here: Place, goal: Place) -> &[(u32, Port)] {
        let first = Dragonfly::group_index(here.group, goal.group) as usize * self.parallel;
        &self.gateways[first..first + self.parallel]
    }

    /// The first hop of a minimal path to another switch. Of parallel global links it takes one
    /// of its own if it has any, and otherwise any.
    #[inline(always)]
    fn towards(&self, query: &mut Query, here: Place, goal: Place) -> Candidate {
        if here.group == goal.group {
            return self.hop(
                query,
                self.topology.local_port(here.member, goal.member),
                WITHIN_GROUP,
            );
        }
        let mut gateways = self.gateways(here, goal);
        if self.parallel > 1 {
            let own = gateways.partition_point(|gateway| gateway.0 < here.member)
                ..gateways.partition_point(|gateway| gateway.0 <= here.member);
            gateways = if own.is_empty() { gateways } else { &gateways[own] };
        }
        match gateways[query.random(gateways.len() as u32) as usize] {
            (member, port) if member == here.member => self.hop(query, port, FROM_GATEWAY),
            (member, _) => {
                self.hop(query, self.topology.local_port(here.member, member), BETWEEN_GROUPS)
            }
        }
    }

    /// The next hop of a minimal path to the destination.
    #[inline(always)]
    fn minimal(&self, query: &mut Query, trip: Trip) -> Candidate {
        if trip.here == trip.goal {
            return Candidate::eject(trip.exit);
        }
        self.towards(query, trip.here, trip.goal)
    }
}

/// The rule by which adaptive routings leave the minimal path. A detour is about twice as long.
#[derive(Clone, Copy)]
struct DetourRule {
    threshold: u32,
}

impl DetourRule {
    /// Weighs the minimal hop against a detour, which is drawn only if it could win.
    #[inline(always)]
    fn weigh(
        self,
        query: &mut Query,
        minimal: Candidate,
        detour: impl FnOnce(&mut Query) -> Option<Candidate>,
        candidates: &mut Vec<Candidate>,
    ) {
        let weight = query.queue(&minimal);
        candidates.push(Candidate { weight, ..minimal });
        if weight > self.threshold
            && let Some(detour) = detour(query)
        {
            let weight = query.queue(&detour).saturating_mul(2).saturating_add(self.threshold);
            candidates.push(Candidate { weight, ..detour });
        }
    }
}
