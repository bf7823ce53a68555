//! Progressive adaptive routing with local detours, PAR6/2 (García et al., ICPP 2013).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BETWEEN_GROUPS, DetourRule, G, L, Paths, TRAITS, WITHIN_GROUP};
use crate::config::{ConfigError, Size};
use crate::ids::Port;
use crate::routing::{Candidate, Hops, Query, Routing, RoutingModel, Step, Terrain, Traits};

/// On a dragonfly (PAR6/2): the first two switches may each divert a packet through another
/// group, and each later group may add one local detour.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Detour if the minimal port's queue exceeds twice the detour's by more than this.
    /// The default depends on the switch.
    threshold: Option<Size>,
}

crate::register!(dyn RoutingModel, "par", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let rule = DetourRule { threshold: terrain.threshold(self.threshold.as_ref())? };
        Ok(Box::new(Par { paths: Paths::new(terrain, &[L, L, G, L, L, G, L, L])?, rule }))
    }
}

/// The step by which a packet came says all that is needed, so it carries no state.
struct Par {
    paths: Paths,
    rule: DetourRule,
}

const FIRST_LOCAL_HOP: u8 = 0;
const SECOND_LOCAL_HOP: u8 = 1;

impl Par {
    /// A hop through a random global link of this switch.
    fn any_global(&self, query: &mut Query, member: u32) -> Option<Candidate> {
        let ports =
            Some(self.paths.topology.global_ports(member)).filter(|ports| !ports.is_empty())?;
        let port = Port((ports.start + query.random(ports.end - ports.start)) as u16);
        let hop = self.paths.hop(query, port, const { Hops::of(&[G, L, G, L]) });
        Some(Candidate { escape: BETWEEN_GROUPS, ..hop })
    }

    /// A random member of the group other than this switch, with the hop to it.
    fn any_local(&self, query: &mut Query, member: u32, onwards: Hops) -> Option<(u32, Candidate)> {
        let members = Some(self.paths.topology.members()).filter(|&members| members > 1)?;
        let other = (member + 1 + query.random(members - 1)) % members;
        let port = self.paths.topology.local_port(member, other);
        Some((other, self.paths.hop(query, port, WITHIN_GROUP.then(onwards))))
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
        let minimal = self.paths.minimal(query, trip);
        let topology = &self.paths.topology;
        let new_to_group =
            last.is_none_or(|step| self.paths.reference[usize::from(step)].kind == G);
        if leaving && last.is_none() {
            self.rule.weigh(query, minimal, |query| self.any_global(query, member), candidates);
        } else if leaving && last == Some(FIRST_LOCAL_HOP) {
            let via_neighbour = |query: &mut Query| {
                let (other, hop) =
                    self.any_local(query, member, const { Hops::of(&[G, L, G, L]) })?;
                let can_leave = !topology.global_ports(other).is_empty();
                can_leave.then_some(Candidate { escape: BETWEEN_GROUPS, ..hop })
            };
            self.rule.weigh(query, minimal, via_neighbour, candidates);
        } else if new_to_group && minimal.step.is_some() && !topology.is_global(minimal.port) {
            let around = |query: &mut Query| {
                let (_, hop) = self.any_local(query, member, minimal.rest)?;
                Some(Candidate { escape: minimal.rest, ..hop })
            };
            self.rule.weigh(query, minimal, around, candidates);
        } else {
            candidates.push(minimal);
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn traits(&self) -> Traits {
        TRAITS
    }
}
