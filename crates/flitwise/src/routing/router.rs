//! From a routing's candidates to one port and a set of VCs.

use super::{Candidate, Position, Query, Routing};
use crate::ids::{Port, Vc, VcSet};
use crate::packet::{Flags, Packet};
use crate::vc::{Selection, VcPolicy};

/// A switch's view of its outputs at one instant. Reading it changes no result.
pub trait Sensor {
    /// The flits that it counts before a port. `vcs` are those of the hop in question if the
    /// switch [senses VCs](crate::switch::Demands::senses_vcs), and otherwise all.
    fn queue(&mut self, port: Port, vcs: VcSet) -> u32;
    /// What it has last heard of the queue before the port `onward` of the switch beyond a `port`.
    fn queue_beyond(&mut self, _port: Port, _onward: Port) -> u32 {
        0
    }
    /// Those of `vcs` on which the next switch is sure to have room for `flits` more.
    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet;
    /// The flits ahead of a packet that takes a VC which has just been found to have room.
    fn occupancy(&mut self, _port: Port, _vc: Vc) -> u32 {
        0
    }
    /// The VC that the packet came on, if the switch tells.
    fn input_vc(&self) -> Option<Vc> {
        None
    }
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
    /// Whether the packet has taken no detour, this hop included.
    pub is_minimal: bool,
}

const NO_STEP: u8 = u8::MAX;

impl Route {
    #[inline(always)]
    pub(super) fn new(hop: &Candidate, vcs: VcSet, packet: &Packet) -> Self {
        let &Candidate { port, step, state, is_detour, .. } = hop;
        let is_minimal = packet.trail.is_minimal() & !is_detour;
        Self { vcs, state, port, step: step.unwrap_or(NO_STEP), is_minimal }
    }

    /// The step of the reference path; none for the hop to the destination.
    #[inline(always)]
    pub(crate) fn step(&self) -> Option<u8> {
        (self.step != NO_STEP).then_some(self.step)
    }

    /// One more than that, and zero for none.
    #[inline(always)]
    pub(crate) fn steps(&self) -> usize {
        self.step.wrapping_add(1).into()
    }

    /// Records the hop in the header of the packet that takes it.
    #[inline]
    pub fn stamp(&self, packet: &mut Packet) {
        packet.route_state = self.state;
        packet.steps = self.step.wrapping_add(1);
        packet.trail.mark_detour(!self.is_minimal);
        packet.switches_passed = packet.switches_passed.saturating_add(1);
    }
}

/// A routing together with the VC policies that serve it.
pub struct Router {
    /// What the config calls the routing.
    pub(crate) kind: &'static str,
    pub(crate) routing: Box<dyn Routing>,
    /// For all packets but replies, and for those.
    pub(crate) policies: [Box<dyn VcPolicy>; 2],
    pub(crate) senses_vcs: bool,
    pub(crate) draws_ties: bool,
    /// Whether neither queues nor the room in VCs decide.
    pub(crate) may_be_sure: bool,
    /// Present if the policies are [flexible](crate::vc::VcPolicyModel::selection).
    pub(crate) selection: Option<Selection>,
    /// Whether the switch [picks a VC](crate::switch::Demands::picks_vcs_late) by itself.
    pub(crate) picks_vcs_late: bool,
}

impl Router {
    #[inline(always)]
    pub(crate) fn policy_of(&self, packet: &Packet) -> &dyn VcPolicy {
        &*self.policies[usize::from(packet.flags.has(Flags::REPLY))]
    }

    /// What [`choose`](Self::choose) would give, if the routing has a short cut to it.
    #[inline(always)]
    pub(crate) fn sure_route(&self, switch: u32, packet: &Packet) -> Option<Route> {
        if !self.may_be_sure {
            return None;
        }
        let position = Position::of(switch, packet);
        let hop = self.routing.sure_hop(&position);
        let hop = hop.as_ref()?;
        Some(Route::new(hop, self.policy_of(packet).vcs(hop, position.last_step), packet))
    }

    /// The best usable candidate, and whether it is provisional: chosen among candidates that need
    /// room, and so good for this cycle only.
    #[inline(always)]
    pub(crate) fn choose<'a>(
        &'a self,
        query: &mut Query<'a>,
        candidates: &mut Vec<Candidate>,
    ) -> Option<(Route, bool)> {
        let policy = self.policy_of(query.packet);
        query.policy = self.senses_vcs.then_some(policy);
        candidates.clear();
        self.routing.route(query, candidates);
        if let Some(selection) = self.selection {
            return self.choose_flexibly(query, (policy, selection), candidates);
        }
        if let [only @ Candidate { needs_room: false, .. }] = &candidates[..] {
            return Some((
                Route::new(only, policy.vcs(only, query.last_step), query.packet),
                false,
            ));
        }
        self.weigh(query, policy, candidates)
    }

    #[inline(never)]
    fn weigh(
        &self,
        query: &mut Query,
        policy: &dyn VcPolicy,
        candidates: &mut Vec<Candidate>,
    ) -> Option<(Route, bool)> {
        let (last_step, flits) = (query.last_step, self.routing.room_needed(query.packet.flits));
        let usable_vcs = |hop: &Candidate, query: &mut Query| match policy.vcs(hop, last_step) {
            vcs if hop.needs_room => query.sensor.with_room(hop.port, vcs, flits),
            vcs => vcs,
        };
        let provisional = candidates.iter().any(|hop| hop.needs_room);
        if provisional {
            candidates.retain(|hop| !hop.needs_room || !usable_vcs(hop, query).is_empty());
        }
        let hop = self.lightest(query, candidates)?;
        Some((Route::new(hop, usable_vcs(hop, query), query.packet), provisional))
    }

    #[inline(always)]
    pub(super) fn lightest<'a>(
        &self,
        query: &mut Query,
        candidates: &'a [Candidate],
    ) -> Option<&'a Candidate> {
        let lightest = candidates.iter().map(|hop| hop.weight).min()?;
        let mut best = candidates.iter().filter(|hop| hop.weight == lightest);
        let skipped = if self.draws_ties { query.random(best.clone().count() as u32) } else { 0 };
        best.nth(skipped as usize)
    }
}
