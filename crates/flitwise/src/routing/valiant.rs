//! Valiant's randomised routing: two journeys, each by another routing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Detours, Query, Routing, RoutingModel, Step, Terrain, Traits, dragonfly};
use crate::settings::{Chosen, ConfigError};

/// Minimally to a random switch that has endpoints, then minimally to the destination, with VCs
/// for each of the two. On a dragonfly that switch is outside the source's group, unless the
/// destination is inside it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The routing of each journey. By default, the topology's minimal routing.
    over: Option<Chosen<dyn RoutingModel>>,
    /// Whether a packet for an endpoint of its first switch is sent on a detour too.
    always: bool,
}

crate::register!(dyn RoutingModel, "valiant", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        if terrain.is_whole_dragonfly() && self.over.is_none() && !self.always {
            return Ok(Box::new(dragonfly::Valiant::new(terrain)?));
        }
        let journeys = Journeys::new(terrain, self.over.as_ref())?;
        Ok(Box::new(Valiant { journeys, always: self.always }))
    }
}

struct Valiant {
    journeys: Journeys,
    always: bool,
}

impl Routing for Valiant {
    fn reference_path(&self) -> &[Step] {
        &self.journeys.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let sets_off = query.last_step.is_none() && (self.always || !self.journeys.is_home(query));
        match sets_off.then(|| self.journeys.draw_waypoint(query)).flatten() {
            Some(waypoint) => self.journeys.set_off(query, waypoint, candidates),
            None => self.journeys.go_on(query, candidates),
        }
    }

    fn is_adaptive(&self) -> bool {
        self.journeys.base.is_adaptive()
    }

    fn draws_ties(&self) -> bool {
        self.journeys.base.draws_ties()
    }

    fn waypoint(&self, hop: &Candidate) -> Option<u32> {
        self.journeys.waypoint(hop)
    }

    fn traits(&self) -> Traits {
        self.journeys.traits()
    }

    fn warning(&self) -> Option<String> {
        self.journeys.base.warning()
    }
}

/// The low bits of a packet's state are those of the base routing. On the first journey the others
/// hold its waypoint.
const BASE_BITS: u32 = 8;

/// The first journey takes the first half of the reference path, and the second the rest. A packet
/// without a waypoint makes only the second.
pub(super) struct Journeys {
    pub(super) base: Box<dyn Routing>,
    pub(super) reference: Vec<Step>,
    half: u8,
    /// By endpoint.
    homes: Vec<u32>,
    /// The endpoints of each switch that has some. A waypoint is a place in this list.
    waypoints: Vec<Vec<u32>>,
}

impl Journeys {
    pub(super) fn new(
        terrain: &Terrain,
        over: Option<&Chosen<dyn RoutingModel>>,
    ) -> Result<Self, ConfigError> {
        let (base, topology) = (terrain.base(over)?, terrain.topology);
        let first = base.reference_path();
        if !base.traits().has_small_state || base.notes() > 0 || first.len() > 127 {
            let fix = "use a minimal routing, or remove this key";
            return Err(ConfigError::new("over", "this routing cannot serve as a journey", fix));
        }
        let phases = first.iter().map(|step| step.phase + 1).max().unwrap_or(0);
        let second = first.iter().map(|step| Step { phase: step.phase + phases, ..*step });
        let homes: Vec<_> = (0..topology.endpoints()).map(|it| topology.attachment(it).0).collect();
        let mut waypoints = vec![Vec::new(); topology.switches() as usize];
        (0..).zip(&homes).for_each(|(endpoint, &home)| waypoints[home as usize].push(endpoint));
        waypoints.retain(|endpoints| !endpoints.is_empty());
        let reference = first.iter().copied().chain(second).collect();
        Ok(Self { half: first.len() as u8, reference, base, homes, waypoints })
    }

    pub(super) fn traits(&self) -> Traits {
        let base = self.base.traits();
        let detours = base.detours.max(Detours::FromFirstSwitch);
        Traits { has_small_state: false, detours, ..base }
    }

    /// The switch that a hop of the first journey heads for.
    pub(super) fn waypoint(&self, hop: &Candidate) -> Option<u32> {
        hop.step.filter(|&step| step < self.half)?;
        Some(self.homes[self.waypoints[(hop.state >> BASE_BITS) as usize][0] as usize])
    }

    /// Whether the packet is at its destination's switch.
    pub(super) fn is_home(&self, query: &Query) -> bool {
        self.homes[query.destination as usize] == query.switch
    }

    /// The endpoint that the first journey heads for. It varies with the destination, so that a
    /// routing that spreads destinations spreads these journeys too.
    fn target(&self, query: &Query, waypoint: u32) -> u32 {
        let endpoints = &self.waypoints[waypoint as usize];
        endpoints[query.destination as usize % endpoints.len()]
    }

    fn is_ahead(&self, query: &Query, waypoint: u32) -> bool {
        let target = self.target(query, waypoint);
        self.homes[target as usize] != query.switch && self.base.reaches(query, target)
    }

    /// None if the lot falls on this switch or on that of the destination, or on one that is cut off.
    pub(super) fn draw_waypoint(&self, query: &mut Query) -> Option<u32> {
        let waypoint = query.random(self.waypoints.len() as u32);
        let [via, home] =
            [self.target(query, waypoint), query.destination].map(|it| self.homes[it as usize]);
        (via != home && self.is_ahead(query, waypoint)).then_some(waypoint)
    }

    /// The links on the minimal path and on that by a waypoint, if the base routing knows.
    pub(super) fn lengths(&self, query: &Query, waypoint: u32) -> Option<[u32; 2]> {
        let (hops, target) = (|from, to| self.base.hops(from, to), self.target(query, waypoint));
        let onwards = hops(self.homes[target as usize], query.destination)?;
        Some([hops(query.switch, query.destination)?, hops(query.switch, target)? + onwards])
    }

    /// Adds the first hops towards a waypoint.
    pub(super) fn set_off(
        &self,
        query: &mut Query,
        waypoint: u32,
        candidates: &mut Vec<Candidate>,
    ) {
        let (known, target) = (candidates.len(), self.target(query, waypoint));
        let leg = (target, query.state & ((1 << BASE_BITS) - 1), query.last_step, 0);
        query.delegate(&*self.base, leg, candidates);
        for hop in &mut candidates[known..] {
            assert!(hop.state >> BASE_BITS == 0, "a routing's state is too large for a journey");
            (hop.state, hop.is_detour) = (waypoint << BASE_BITS | hop.state, true);
        }
    }

    /// Adds the next hops of a packet that has made its choice.
    pub(super) fn go_on(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (state, last_step) = match query.last_step {
            Some(step) if step >= self.half => (query.state, Some(step - self.half)),
            Some(_) if self.is_ahead(query, query.state >> BASE_BITS) => {
                return self.set_off(query, query.state >> BASE_BITS, candidates);
            }
            _ => (0, None),
        };
        query.delegate(&*self.base, (query.destination, state, last_step, self.half), candidates);
    }
}
