//! Matching crossbar inputs to crossbar outputs, and sending the winners on.

use flitwise_engine::Ticks;

use super::{InputQueued, Progress};
use crate::arbiter::{Request, Verdict, round_robin_rank};
use crate::ids::{Vc, VcSet};
use crate::link::Passage;
use crate::site::{Cycle, Scratch};
use crate::switch::Switch;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CrossbarInput {
    free_at: Ticks,
    output_pointer: u16,
    /// Decides between VCs of this input that want the same output.
    vc_pointer: u8,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CrossbarOutput {
    free_at: Ticks,
    input_pointer: u16,
}

impl InputQueued {
    /// Flits that the packet at the front of an input VC may send on an output VC.
    #[inline(always)]
    fn allowance(&mut self, index: usize, vc: Vc, cycle: &Cycle) -> u32 {
        let input = &self.inputs[index];
        let credits = &mut self.outputs[input.route.port.index()].credits;
        credits.settle(cycle.now);
        let packet_flits = || self.store[self.store.front(input.queue)].packet.flits;
        cycle.network.switching.allowance(credits.room(vc), packet_flits)
    }

    /// The request for an input VC's path through the crossbar, or else when that path is free.
    #[inline(always)]
    fn path_request(&self, index: usize, now: Ticks) -> Result<Request, Ticks> {
        let input = &self.inputs[index];
        let from = usize::from(input.crossbar_input);
        let to =
            input.route.port.index() * self.design.output_speedup + usize::from(input.output_lane);
        let free_at = self.crossbar_inputs[from].free_at.max(self.crossbar_outputs[to].free_at);
        if free_at > now { Err(free_at) } else { Ok(Request::new(index, [from, to], [0; 2])) }
    }

    /// The request of an input VC that has an output VC, unless it must sleep.
    #[inline(always)]
    pub(super) fn request_crossbar(&mut self, index: usize, cycle: &mut Cycle) -> Option<Request> {
        if self.allowance(index, self.inputs[index].output_vc, cycle) == 0 {
            self.sleep_on_output(index, cycle);
            return None;
        }
        self.path_request(index, cycle.now)
            .map_err(|free_at| cycle.wake(self.stages, index, free_at))
            .ok()
    }

    /// The request of an input VC that hopes for one of the `free` output VCs in this same cycle.
    #[inline(never)]
    pub(super) fn speculate(
        &mut self,
        index: usize,
        free: VcSet,
        cycle: &Cycle,
    ) -> Option<Request> {
        free.iter().find(|&vc| self.allowance(index, vc, cycle) > 0)?;
        Some(Request { speculative: true, ..self.path_request(index, cycle.now).ok()? })
    }

    #[inline(always)]
    pub(super) fn allocate_crossbar(
        &mut self,
        contended: bool,
        cycle: &mut Cycle,
        scratch: &mut Scratch,
    ) {
        if contended {
            self.resolve_crossbar_conflicts(scratch);
        }
        for request in &scratch.crossbar {
            let index = request.owner as usize;
            if request.verdict != Verdict::Denied {
                self.grant_crossbar(request, cycle);
            } else if !request.speculative {
                self.inputs[index].ready = cycle.now + self.design.switch_allocation;
                cycle.wake(self.stages, index, self.inputs[index].ready);
            }
        }
        scratch.crossbar.clear();
    }

    #[inline(never)]
    fn resolve_crossbar_conflicts(&self, scratch: &mut Scratch) {
        for request in &mut scratch.crossbar {
            let [from, to] = request.ends.map(|end| end as usize);
            let input = &self.crossbar_inputs[from];
            let vc_rank =
                u32::from(self.inputs[request.owner as usize].vc.0.wrapping_sub(input.vc_pointer));
            let port_ranks = [
                round_robin_rank(to, input.output_pointer),
                round_robin_rank(from, self.crossbar_outputs[to].input_pointer),
            ];
            request.ranks = port_ranks.map(|rank| rank << 8 | vc_rank);
        }
        self.design.switch_allocator.allocate(&mut scratch.crossbar, &mut scratch.table);
    }

    #[inline(always)]
    fn grant_crossbar(&mut self, request: &Request, cycle: &mut Cycle) {
        let (index, network) = (request.owner as usize, cycle.network);
        let has_vc = self.inputs[index].progress == Progress::Active;
        let allowance =
            if has_vc { self.allowance(index, self.inputs[index].output_vc, cycle) } else { 0 };
        // A speculative grant is wasted if the packet got no VC, or one without credit.
        let (was_tail, free_at) =
            if allowance > 0 { self.traverse(index, allowance, cycle) } else { (true, cycle.now) };

        let [from, to] = request.ends.map(|end| end as usize);
        let (input, output) = (&mut self.crossbar_inputs[from], &mut self.crossbar_outputs[to]);
        (input.free_at, output.free_at) = (free_at, free_at);
        let after = |winner| network.switching.pointer_after(winner, was_tail);
        input.vc_pointer = after(self.inputs[index].vc.index()) as u8;
        if request.verdict == Verdict::Granted || after(0) == 0 {
            input.output_pointer = after(to) as u16;
            output.input_pointer = after(from) as u16;
        }
    }

    /// Moves a train from an input VC to its link. Returns whether it was its packet's last, and
    /// when the crossbar is free again.
    #[inline(always)]
    fn traverse(&mut self, index: usize, allowance: u32, cycle: &mut Cycle) -> (bool, Ticks) {
        let (design, network) = (&*self.design, cycle.network);
        let input = &mut self.inputs[index];
        let (slot, last_arrival) = self.store.take(&mut input.queue, allowance, cycle.now);
        let train = &mut self.store[slot];
        let (port, was_tail) = (input.route.port, train.is_tail());
        let granted = Passage::through_stage(network.core, cycle.now, train.flits, last_arrival);
        let left = granted.delayed(design.switch_allocation - network.core.period());
        cycle.return_credit(input.port, input.vc, left);

        (train.port, train.vc) = (port, input.output_vc);
        input.route.stamp(&mut train.packet);
        let output = &mut self.outputs[port.index()];
        let arrival = output.transmit(train, left.delayed(design.crossbar), network, design);
        let endpoints_credit = cycle.send(train, arrival);
        self.store.remove(slot);
        let vc_free_at = granted.last.max(left.first);
        if was_tail {
            output.owned.set(input.output_vc, false);
            self.wake_sleepers(port, cycle.next(), cycle.wheel());
        }
        if let Some(credit) = endpoints_credit {
            self.credit(credit, network, cycle.wheel());
        }
        self.finish_train(index, was_tail, vc_free_at, cycle);
        (was_tail, granted.last)
    }
}
