//! Progressive adaptive routing with local detours, PAR6/2 (García et al., ICPP 2013).

use super::{BETWEEN_GROUPS, DetourRule, G, L, Paths, TRAITS, Trip, WITHIN_GROUP};
use crate::ids::Port;
use crate::routing::{Candidate, Detours, Hops, Outline, Query, Routing, Step, Terrain, Traits};
use crate::settings::ConfigError;

/// What may follow a global hop into the destination's group, and into another.
const IN_LAST_GROUP: Hops = Hops::of(&[L, L]);
const IN_OTHER_GROUP: Hops = Hops::of(&[L, L, G, L, L]);
const LEAVING: Hops = Hops::of(&[G]).then(IN_OTHER_GROUP);

/// The step by which a packet came says all that is needed, so it carries no state.
pub(in crate::routing) struct Par {
    paths: Paths,
    rule: DetourRule,
}

const FIRST_LOCAL_HOP: u8 = 0;
const SECOND_LOCAL_HOP: u8 = 1;

impl Par {
    pub(in crate::routing) fn new(terrain: &Terrain, threshold: u32) -> Result<Self, ConfigError> {
        let paths = Paths::new(terrain, &[L, L, G, L, L, G, L, L])?;
        Ok(Self { paths, rule: DetourRule { threshold } })
    }

    /// The minimal hop, with the detours that may follow it in its `rest`.
    #[inline(always)]
    fn minimal(&self, query: &mut Query, trip: Trip) -> Candidate {
        let hop = self.paths.minimal(query, trip);
        let rest = if trip.here.group == trip.goal.group {
            return hop;
        } else if self.paths.topology.is_global(hop.port) {
            const { Hops::of(&[G]).then(IN_LAST_GROUP) }
        } else if query.last_step.is_none() {
            const { Hops::of(&[L, L]).then(LEAVING) }
        } else {
            const { IN_OTHER_GROUP.after_first() }
        };
        Candidate { rest, escape: hop.rest.after_first(), ..hop }
    }

    /// A hop through a random global link of this switch.
    fn any_global(&self, query: &mut Query, member: u32) -> Option<Candidate> {
        let ports =
            Some(self.paths.topology.global_ports(member)).filter(|ports| !ports.is_empty())?;
        let port = Port((ports.start + query.random(ports.end - ports.start)) as u16);
        Some(Candidate { escape: BETWEEN_GROUPS, ..self.paths.hop(query, port, LEAVING).detour() })
    }

    /// A random member of the group other than this switch, with the hop to it.
    fn any_local(&self, query: &mut Query, member: u32, onwards: Hops) -> Option<(u32, Candidate)> {
        let members = Some(self.paths.topology.members()).filter(|&members| members > 1)?;
        let other = (member + 1 + query.random(members - 1)) % members;
        let port = self.paths.topology.local_port(member, other);
        Some((other, self.paths.hop(query, port, WITHIN_GROUP.then(onwards)).detour()))
    }
}

impl Routing for Par {
    fn reference_path(&self) -> &[Step] {
        &self.paths.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let trip = self.paths.trip(query);
        let (member, last) = (trip.here.member, query.last_step);
        let leaving = trip.here.group != trip.goal.group;
        if leaving && last == Some(SECOND_LOCAL_HOP) {
            return candidates.extend(self.any_global(query, member));
        }
        let minimal = self.minimal(query, trip);
        let topology = &self.paths.topology;
        let new_to_group =
            last.is_none_or(|step| self.paths.reference[usize::from(step)].kind == G);
        if leaving && last.is_none() {
            self.rule.weigh(query, minimal, |query| self.any_global(query, member), candidates);
        } else if leaving && last == Some(FIRST_LOCAL_HOP) {
            let via_neighbour = |query: &mut Query| {
                let (other, hop) = self.any_local(query, member, LEAVING)?;
                let can_leave = !topology.global_ports(other).is_empty();
                can_leave.then_some(Candidate { escape: BETWEEN_GROUPS, ..hop })
            };
            self.rule.weigh(query, minimal, via_neighbour, candidates);
        } else if new_to_group && minimal.step.is_some() && !topology.is_global(minimal.port) {
            let around = |query: &mut Query| {
                let (_, hop) = self.any_local(query, member, minimal.rest)?;
                let escape = if leaving { BETWEEN_GROUPS } else { WITHIN_GROUP };
                Some(Candidate { escape, ..hop })
            };
            self.rule.weigh(query, minimal, around, candidates);
        } else {
            candidates.push(minimal);
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn outline(&self) -> Option<Outline> {
        self.paths.outline()
    }

    fn fall_back(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        self.paths.fall_back(query, candidates);
    }

    fn traits(&self) -> Traits {
        Traits { detours: Detours::Unplanned, ..TRAITS }
    }
}
