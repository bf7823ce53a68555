//! Matching input VCs to output VCs.

use flitwise_engine::{Bits, List, Ticks};

use super::{InputVc, NOBODY, OutputVc, Progress, Routers};
use crate::arbiter::{Merit, Side, round_robin_rank};
use crate::ids::{Vc, VcSet};
use crate::site::rack::{Lane, Packets, Turn};

/// An input VC, and those of its output's VCs for which it asks.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct VcRequest {
    lane: Lane,
    vcs: u16,
    /// The output's first lane, and its gate.
    first: Lane,
    exit: u16,
}

/// The one of some `vcs` that an input's arbiter prefers, given the lane of the first of their port.
#[inline(always)]
fn preferred(vcs: u16, pointer: Lane, first: Lane) -> u32 {
    let start = u32::from(pointer.wrapping_sub(first)).min(u16::BITS);
    (vcs.rotate_right(start).trailing_zeros() + start) % u16::BITS
}

#[inline(always)]
fn merit<M: Merit>(vc: &OutputVc<M>, key: u64, lane: Lane) -> M {
    M::new(key, round_robin_rank(lane.into(), vc.pointer))
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    /// Alone at its output, a request is offered all that it asks for.
    #[inline(never)]
    pub(super) fn allocate_vcs(&mut self, due: &[Lane], turn: &mut Turn) {
        let (now, [mut requests, mut rivals, mut offers]) =
            (turn.now, std::mem::take(&mut self.vc_requests));
        for &lane in due {
            if let Some(request) = self.request_vc(lane, now) {
                requests.push(request);
            }
        }
        for &request in requests.iter() {
            let is_alone = self.gates[request.exit].suitors == 1;
            offers.push_if(is_alone, request);
            rivals.push_if(!is_alone, request);
        }
        if !rivals.is_empty() {
            self.resolve_vc_conflicts(&mut rivals, &mut offers, now);
        }
        for &offer in offers.iter() {
            self.accept_vc(offer, now, &mut turn.backplane.packets);
        }
        self.vc_requests = [requests, rivals, offers];
        self.vc_requests.iter_mut().for_each(List::clear);
    }

    /// Each output VC makes an offer to one of the `rivals`. Those without any try again.
    #[inline(never)]
    fn resolve_vc_conflicts(
        &mut self,
        rivals: &mut [VcRequest],
        offers: &mut List<VcRequest>,
        now: Ticks,
    ) {
        for VcRequest { lane, vcs, first, .. } in &mut *rivals {
            if self.form.first[0] == Side::Input {
                *vcs = 1 << preferred(*vcs, self.inputs[*lane].vc_pointer, *first);
            }
            let key = self.key(*lane, 0);
            for vc in Bits((*vcs).into()) {
                let vc = &mut self.outputs[usize::from(*first) + vc];
                vc.claim.enter(merit(vc, key, *lane));
            }
        }
        for &request @ VcRequest { lane, first, .. } in &*rivals {
            let (key, mut vcs) = (self.key(lane, 0), 0);
            for vc in Bits(request.vcs.into()) {
                let output = &mut self.outputs[usize::from(first) + vc];
                vcs |= u16::from(output.claim.redeem(merit(output, key, lane))) << vc;
            }
            offers.push_if(vcs != 0, VcRequest { vcs, ..request });
            self.agenda
                .at(self.inputs[lane].progress, now + self.vc_allocation)
                .push_if(vcs == 0, lane);
        }
    }

    #[inline(always)]
    pub(super) fn output_vc(&self, port: usize, vc: Vc) -> &OutputVc<M> {
        &self.outputs[port << self.vc_bits | vc.index()]
    }

    /// Those of the output that begins with the lane `first`.
    #[inline(always)]
    pub(super) fn taken_vcs(&self, first: Lane, now: Ticks) -> u16 {
        let gate = &self.gates[self.exit_of(first)];
        let is_crossing = !FLITS && gate.free_at[Side::Output as usize] > now;
        gate.exit.held | (gate.exit.leaving * u16::from(is_crossing))
    }

    /// Those of its `vcs` on which a new packet may start, if nobody else is sending on them.
    #[inline(always)]
    pub(super) fn open_vcs(&self, first: Lane, vcs: u16) -> u16 {
        if !self.one_packet_per_vc {
            return vcs;
        }
        VcSet(vcs.into()).filter(|vc| self.outputs[first + Lane::from(vc.0)].is_empty()).0 as u16
    }

    #[inline(always)]
    fn request_vc(&mut self, lane: Lane, now: Ticks) -> Option<VcRequest> {
        let InputVc { output: first, vcs, .. } = self.inputs[lane];
        let (vcs, exit) =
            (self.open_vcs(first, vcs & !self.taken_vcs(first, now)), self.exit_of(first));
        if vcs == 0 {
            self.await_vc(lane, now);
            return None;
        }
        let suitors = &mut self.gates[exit].suitors;
        *suitors = 1 + u8::from(*suitors > 0);
        Some(VcRequest { lane, vcs, first, exit: exit as u16 })
    }

    /// No tail is granted an output before the one that is crossing has gone. A credit, though, may
    /// free a VC at any time.
    #[inline(always)]
    fn await_vc(&mut self, lane: Lane, now: Ticks) {
        let exit = self.exit_of(self.inputs[lane].output);
        let (input, gate) = (&mut self.inputs[lane], &mut self.gates[exit]);
        let gone = gate.free_at[Side::Output as usize];
        let is_leaving = !FLITS && gone > now && gate.exit.leaving & input.vcs != 0;
        if input.progress == Progress::Unrouted || (is_leaving && self.one_packet_per_vc) {
            self.agenda.at(input.progress, now + Ticks(1)).push(lane);
        } else if is_leaving {
            self.agenda.at(Progress::WantsVc, gone).push(lane);
        } else {
            input.next_sleeper = std::mem::replace(&mut gate.exit.sleepers, lane);
        }
    }

    #[inline(never)]
    pub(super) fn wake_sleepers(&mut self, exit: usize, time: Ticks) {
        let mut lane = std::mem::replace(&mut self.gates[exit].exit.sleepers, NOBODY);
        while lane != NOBODY {
            self.agenda.at(Progress::WantsVc, time).push(lane);
            lane = self.inputs[lane].next_sleeper;
        }
    }

    #[inline(always)]
    fn accept_vc(&mut self, offer: VcRequest, now: Ticks, packets: &mut Packets) {
        let VcRequest { lane, vcs, first, exit } = offer;
        let (input, gate) = (&mut self.inputs[lane], &mut self.gates[exit]);
        let vc = preferred(vcs, input.vc_pointer, first);
        (input.output, input.progress) = (first + vc as Lane, Progress::Granted);
        input.vc_pointer = input.output + 1;
        let output = &mut self.outputs[input.output];
        (output.packet, output.pointer) = (packets.leave(&mut input.packets), lane + 1);
        gate.exit.held |= 1 << vc;
        gate.suitors = 0;
        let busy_until = if FLITS { Ticks::ZERO } else { gate.free_at[Side::Output as usize] };
        self.agenda.at(Progress::Granted, busy_until.max(now + self.vc_allocation)).push(lane);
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
