//! From a routing's candidates to one port and a set of VCs.

use super::{Candidate, Hops, Query, Routing};
use crate::ids::{Port, VcSet};
use crate::packet::Packet;
use crate::vc::VcPolicy;

/// A switch's view of its outputs at one instant. Reading it changes no result.
pub trait Sensor {
    /// Flits that wait for a port, without those merely in flight on its link.
    fn queue(&mut self, port: Port) -> u32;
    /// Those of `vcs` on which the next switch is sure to have room for `flits` more.
    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet;
}

/// Where a packet goes from its switch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Route {
    /// The VCs that it may use.
    pub vcs: VcSet,
    state: u32,
    /// The output.
    pub port: Port,
    /// Not an `Option`, which would make a route half as large again.
    step: u8,
    detours: bool,
}

const NO_STEP: u8 = u8::MAX;

impl Route {
    #[inline(always)]
    fn new(&Candidate { port, step, state, escape, .. }: &Candidate, vcs: VcSet) -> Self {
        Self { vcs, state, port, step: step.unwrap_or(NO_STEP), detours: escape != Hops::NONE }
    }

    /// The step of the reference path; none for the hop to the destination.
    #[inline(always)]
    pub(crate) fn step(&self) -> Option<u8> {
        (self.step != NO_STEP).then_some(self.step)
    }

    /// Records the hop in the header of the packet that takes it.
    #[inline]
    pub fn stamp(&self, packet: &mut Packet) {
        packet.route_state = self.state;
        packet.steps = self.step.wrapping_add(1);
        packet.trail.mark_detour(self.detours);
        packet.switches_passed = packet.switches_passed.saturating_add(1);
    }
}

/// A routing together with the VC policy that serves it.
pub struct Router {
    pub(crate) routing: Box<dyn Routing>,
    pub(crate) policy: Box<dyn VcPolicy>,
}

impl Router {
    /// The best usable candidate for a packet of `flits`, and whether it is provisional: chosen
    /// among candidates that need room, and so good for this cycle only.
    #[inline(always)]
    pub(crate) fn choose(
        &self,
        query: &mut Query,
        flits: u16,
        candidates: &mut Vec<Candidate>,
    ) -> Option<(Route, bool)> {
        candidates.clear();
        self.routing.route(query, candidates);
        if let [only @ Candidate { needs_room: false, .. }] = &candidates[..] {
            let vcs = self.policy.vcs(only, query.last_step);
            return Some((Route::new(only, vcs), false));
        }
        self.weigh(query, flits, candidates)
    }

    #[inline(never)]
    fn weigh(
        &self,
        query: &mut Query,
        flits: u16,
        candidates: &[Candidate],
    ) -> Option<(Route, bool)> {
        let (mut best, mut lightest, mut provisional) = (None, u64::MAX, false);
        for candidate in candidates {
            let &Candidate { port, weight, needs_room, .. } = candidate;
            let mut vcs = self.policy.vcs(candidate, query.last_step);
            if needs_room {
                provisional = true;
                vcs = query.sensor.with_room(port, vcs, flits);
            }
            if u64::from(weight) < lightest && !(needs_room && vcs.is_empty()) {
                (best, lightest) = (Some(Route::new(candidate, vcs)), weight.into());
            }
        }
        Some((best?, provisional))
    }
}
