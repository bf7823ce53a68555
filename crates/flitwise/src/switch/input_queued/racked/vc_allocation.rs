//! Matching input VCs to output VCs.

use flitwise_engine::{Bits, Ticks};

use super::{NOBODY, OutputVc, Progress, Routers};
use crate::arbiter::{Claim, Merit, Side, round_robin_rank};
use crate::ids::{Vc, VcSet};
use crate::site::rack::{Lane, Turn};

#[derive(Clone, Copy)]
pub(super) struct VcArbiter<M> {
    claim: Claim<M>,
    /// The input VC that it would rather serve next.
    pointer: Lane,
}

impl<M: Merit> Default for VcArbiter<M> {
    fn default() -> Self {
        Self { claim: Claim::default(), pointer: 0 }
    }
}

impl<M: Merit> VcArbiter<M> {
    #[inline(always)]
    fn merit(&self, key: u64, lane: Lane) -> M {
        M::new(key, round_robin_rank(lane.into(), self.pointer))
    }
}

/// An input VC, and those of its output's VCs for which it asks.
#[derive(Clone, Copy)]
pub(super) struct VcRequest {
    lane: Lane,
    vcs: u16,
}

/// The one of some `vcs` that an input's arbiter prefers, given the lane of the first of their port.
#[inline(always)]
fn preferred(vcs: u16, pointer: Lane, first: Lane) -> u32 {
    let start = u32::from(pointer.wrapping_sub(first)).min(u16::BITS);
    (vcs.rotate_right(start).trailing_zeros() + start) % u16::BITS
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    /// Routes the packets that are due, too. Returns whether any input VC was.
    #[inline(always)]
    pub(super) fn allocate_vcs(&mut self, turn: &mut Turn) -> bool {
        let now = turn.now;
        if !self.loads.is_empty() {
            // A routing senses the packets that were routed before its own.
            self.agenda.of(Progress::New).at(now).sort_unstable();
        }
        let any = self.run_due(
            Progress::New,
            now,
            #[inline(always)]
            |routers, lane| {
                if routers.route_front(lane, turn) {
                    routers.request_vc(lane, now);
                }
            },
        ) | self.run_due(
            Progress::WantsVc,
            now,
            #[inline(always)]
            |routers, lane| routers.request_vc(lane, now),
        );
        if any {
            let mut requests = std::mem::take(&mut self.vc_requests);
            for &request in requests.iter() {
                self.answer_vc_request(request, turn);
            }
            requests.clear();
            self.vc_requests = requests;
            if !self.provisional.is_empty() {
                self.confirm_routes(turn);
            }
        }
        any
    }

    #[inline(always)]
    pub(super) fn output_vc(&self, port: usize, vc: Vc) -> &OutputVc {
        &self.vcs[port << self.vc_bits | vc.index()]
    }

    #[inline(always)]
    pub(super) fn taken_vcs(&self, port: usize, now: Ticks) -> u16 {
        let output = &self.outputs[port];
        output.held | (output.leaving * u16::from(!FLITS && output.free_at > now))
    }

    /// Those of `vcs` on which a new packet may start, if nobody else is sending on them.
    #[inline(always)]
    pub(super) fn open_vcs(&self, port: usize, vcs: u16) -> u16 {
        if !self.one_packet_per_vc {
            return vcs;
        }
        let is_empty = |vc: &OutputVc| vc.room == vc.capacity;
        VcSet(vcs.into()).filter(|vc| is_empty(self.output_vc(port, vc))).0 as u16
    }

    #[inline(always)]
    fn request_vc(&mut self, lane: Lane, now: Ticks) {
        let input = &self.inputs[usize::from(lane)];
        let (first, port) = (input.output, usize::from(input.output) >> self.vc_bits);
        let free = self.open_vcs(port, input.vcs & !self.taken_vcs(port, now));
        if free == 0 {
            return self.await_vc(lane, port, now);
        }
        let vcs = match self.form.first[0] {
            Side::Output => free,
            Side::Input => 1 << preferred(free, input.vc_pointer, first),
        };
        let key = self.key(lane, 0);
        for vc in Bits(vcs.into()) {
            let arbiter = &mut self.vc_arbiters[usize::from(first) + vc];
            arbiter.claim.enter(arbiter.merit(key, lane));
        }
        self.vc_requests.push(VcRequest { lane, vcs });
    }

    /// No tail is granted an output before the one that is crossing has gone. A credit, though, may
    /// free a VC at any time.
    #[inline(always)]
    fn await_vc(&mut self, lane: Lane, port: usize, now: Ticks) {
        let (input, output) = (&mut self.inputs[usize::from(lane)], &mut self.outputs[port]);
        let is_leaving = !FLITS && output.free_at > now && output.leaving & input.vcs != 0;
        if input.progress == Progress::Unrouted || (is_leaving && self.one_packet_per_vc) {
            self.agenda.of(input.progress).at(now + Ticks(1)).push(lane);
        } else if is_leaving {
            self.agenda.of(Progress::WantsVc).at(output.free_at).push(lane);
        } else {
            input.next_sleeper = std::mem::replace(&mut output.sleepers, lane);
        }
    }

    #[inline(always)]
    pub(super) fn wake_sleepers(&mut self, port: usize, time: Ticks) {
        let mut lane = std::mem::replace(&mut self.outputs[port].sleepers, NOBODY);
        while lane != NOBODY {
            self.agenda.of(Progress::WantsVc).at(time).push(lane);
            lane = self.inputs[usize::from(lane)].next_sleeper;
        }
    }

    #[inline(always)]
    fn answer_vc_request(&mut self, VcRequest { lane, vcs }: VcRequest, turn: &mut Turn) {
        let (key, mut granted) = (self.key(lane, 0), 0);
        let input = &mut self.inputs[usize::from(lane)];
        let first = input.output;
        for vc in Bits(vcs.into()) {
            let arbiter = &mut self.vc_arbiters[usize::from(first) + vc];
            granted |= u16::from(arbiter.claim.redeem(arbiter.merit(key, lane))) << vc;
        }
        if granted != 0 {
            let vc = preferred(granted, input.vc_pointer, first);
            let (output, packet) =
                (first + vc as Lane, turn.backplane.packets.leave(&mut input.packets));
            (input.output, input.vc_pointer, input.progress) =
                (output, output + 1, Progress::Active);
            self.vc_arbiters[usize::from(output)].pointer = lane + 1;
            self.outputs[usize::from(output) >> self.vc_bits].held |= 1 << vc;
            let (owned, flits) =
                (&mut self.vcs[usize::from(output)], turn.backplane.packets[packet].flits);
            (owned.packet, owned.flits, owned.unsent) = (packet, flits, flits);
        }
        // Winner or loser, it goes on when the allocation is over.
        self.agenda.of(input.progress).at(turn.now + self.stages[1]).push(lane);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_prefers_the_vcs_from_its_pointer_on_only_at_the_same_port() {
        let choices = [0, 32, 34, 35, 48, 70].map(|pointer| preferred(0x8006, pointer, 32));
        assert_eq!(choices, [1, 1, 2, 15, 1, 1]);
    }
}
