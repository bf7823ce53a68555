//! Matching input VCs to output VCs.

use flitwise_engine::{Bits, Table, Ticks};

use super::state::OUTPUT;
use super::{InputVc, OutputVc, Progress, Routers};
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

/// Those of an output's `vcs` whose buffers are empty.
#[inline(always)]
fn empty_vcs<M: Merit>(outputs: &Table<OutputVc<M>>, first: Lane, vcs: u16) -> u16 {
    VcSet(vcs.into()).filter(|vc| outputs[first + Lane::from(vc.0)].is_empty()).0 as u16
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    /// Alone at its output, a request is offered all that it asks for.
    #[inline(always)]
    pub(super) fn allocate_vcs(&mut self, due: &[Lane], turn: &mut Turn) {
        self.request_vcs(due, turn.now);
        if !self.rivals.is_empty() {
            self.resolve_vc_conflicts(turn.now);
        }
        self.accept_vcs(turn.now, &mut turn.backplane.packets);
    }

    #[inline(always)]
    pub(super) fn output_vc(&self, port: usize, vc: Vc) -> &OutputVc<M> {
        &self.outputs[self.shape.vc_bits.join(port, vc)]
    }

    /// Of some `vcs` of the output that begins with the lane `first`, those that no packet has, and
    /// those of them on which one may start.
    pub(super) fn free_vcs(&self, first: Lane, vcs: u16, now: Ticks) -> [u16; 2] {
        let unowned = vcs & !self.gates[self.shape.exit_of(first)].taken_vcs(now);
        [
            unowned,
            if self.one_packet_per_vc { empty_vcs(&self.outputs, first, unowned) } else { unowned },
        ]
    }

    #[inline(never)]
    fn request_vcs(&mut self, due: &[Lane], now: Ticks) {
        let (mut requests, mut refused) =
            (self.vc_requests.writer(due.len()), self.refused.writer(due.len()));
        for &lane in due {
            let InputVc { output: first, mut vcs, .. } = self.inputs[lane];
            let exit = self.shape.exit_of(first);
            let gate = &mut self.gates[exit];
            vcs &= !if FLITS { gate.exit.held } else { gate.taken_vcs(now) };
            if self.one_packet_per_vc {
                vcs = empty_vcs(&self.outputs, first, vcs);
            }
            gate.suitors = gate.suitors.saturating_add((vcs != 0).into());
            requests.push_if(vcs != 0, VcRequest { lane, vcs, first, exit: exit as u16 });
            refused.push_if(vcs == 0, lane);
        }
        requests.close();
        refused.close();
        let requests = &*self.vc_requests.drain();
        let (mut offers, mut rivals) =
            (self.offers.writer(requests.len()), self.rivals.writer(requests.len()));
        for &request in requests {
            let is_alone = self.gates[request.exit].suitors == 1;
            offers.push_if(is_alone, request);
            rivals.push_if(!is_alone, request);
        }
        offers.close();
        rivals.close();
        self.await_vcs(now);
    }

    /// No tail is granted an output before the one that is crossing has gone. A credit, though, may
    /// free a VC at any time.
    #[inline(always)]
    fn await_vcs(&mut self, now: Ticks) {
        for &mut lane in self.refused.drain() {
            let input = &mut self.inputs[lane];
            let gate = &mut self.gates[self.shape.exit_of(input.output)];
            let is_leaving =
                !FLITS && gate.free_at[OUTPUT] > now && gate.exit.leaving & input.vcs != 0;
            if input.progress == Progress::Unrouted || (is_leaving && self.one_packet_per_vc) {
                self.agenda.at(input.progress, now + Ticks(1)).push(lane);
            } else if is_leaving {
                self.agenda.at(Progress::WantsVc, gate.free_at[OUTPUT]).push(lane);
            } else {
                input.next_sleeper = std::mem::replace(&mut gate.exit.sleepers, lane);
            }
        }
    }

    /// Each output VC makes an offer to one of the rivals. Those without any try again.
    #[inline(never)]
    fn resolve_vc_conflicts(&mut self, now: Ticks) {
        let rivals = self.rivals.drain();
        for VcRequest { lane, vcs, first, .. } in &mut *rivals {
            if self.form.first[0] == Side::Input {
                *vcs = 1 << preferred(*vcs, self.inputs[*lane].vc_pointer, *first);
            }
            let [key, _] = self.keys.of::<M>(*lane);
            for vc in Bits((*vcs).into()) {
                let vc = &mut self.outputs[usize::from(*first) + vc];
                vc.claim.enter(merit(vc, key, *lane));
            }
        }
        let mut offers = self.offers.writer(rivals.len());
        self.agenda.plan(
            rivals.len(),
            #[inline(always)]
            |agenda| {
                for &request @ VcRequest { lane, first, .. } in &*rivals {
                    let ([key, _], mut vcs) = (self.keys.of::<M>(lane), 0);
                    for vc in Bits(request.vcs.into()) {
                        let output = &mut self.outputs[usize::from(first) + vc];
                        vcs |= u16::from(output.claim.redeem(merit(output, key, lane))) << vc;
                    }
                    offers.push_if(vcs != 0, VcRequest { vcs, ..request });
                    agenda.add_if(
                        vcs == 0,
                        lane,
                        self.inputs[lane].progress,
                        now + self.vc_allocation,
                    );
                }
            },
        );
        offers.close();
    }

    #[inline(never)]
    fn accept_vcs(&mut self, now: Ticks, packets: &mut Packets) {
        let offers = self.offers.drain();
        let mut granted =
            self.agenda.at(Progress::Granted, now + self.vc_allocation).writer(offers.len());
        for &mut VcRequest { lane, vcs, first, exit } in offers {
            let (input, gate) = (&mut self.inputs[lane], &mut self.gates[exit]);
            let vc = preferred(vcs, input.vc_pointer, first);
            (input.output, input.progress) = (first + vc as Lane, Progress::Granted);
            input.vc_pointer = input.output + 1;
            let output = &mut self.outputs[input.output];
            (output.packet, output.pointer) = (packets.leave(&mut input.packets), lane + 1);
            gate.exit.held |= 1 << vc;
            gate.suitors = 0;
            granted.push(lane);
        }
        granted.close();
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
