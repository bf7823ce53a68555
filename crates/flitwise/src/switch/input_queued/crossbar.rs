//! Matching crossbar inputs to crossbar outputs, and sending the winners on.

use flitwise_engine::Ticks;

use super::extras::{Extras, Stage};
use super::{InputQueued, InputVc, Progress};
use crate::arbiter::{Contention, Matrix, Request, Verdict, round_robin_rank};
use crate::buffer::{Queue, Slot};
use crate::ids::{Port, Vc, VcSet};
use crate::link::{Passage, Switching};
use crate::network::Network;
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

impl<const LOCKSTEP: bool, const PLAIN: bool> InputQueued<LOCKSTEP, PLAIN> {
    /// Flits that the packet at the front of an input VC may send on an output VC.
    #[inline(always)]
    fn allowance(&mut self, index: usize, vc: Vc, cycle: &Cycle) -> u32 {
        let input = &self.inputs[index];
        let switching = Self::pace(cycle.network).switching;
        let wanted = switching.longest_train().min(cycle.network.units.packet_flits);
        let room = self.outputs[input.route.port.index()].credits.room_for(vc, wanted, cycle.now);
        switching.allowance(room, || self.store[self.store.front(input.queue)].packet_flits)
    }

    /// The crossbar input and output that an input VC's packet passes.
    #[inline(always)]
    pub(super) fn crossbar_path(&self, index: usize) -> [usize; 2] {
        let input = &self.inputs[index];
        [
            input.crossbar_input.into(),
            input.route.port.index() * self.design.output_speedup + usize::from(input.output_lane),
        ]
    }

    #[inline(always)]
    fn path_free_at(&self, index: usize, network: &Network) -> Ticks {
        let mut free_at = Ticks::ZERO;
        if !PLAIN && !self.design.link_fifos.is_empty() {
            let output = &self.outputs[self.inputs[index].route.port.index()];
            free_at = self.design.fifo_opens(
                network.class(output.class),
                output.link_free_at,
                network.pace,
            );
        }
        if LOCKSTEP {
            // A single flit leaves the crossbar free for the next cycle.
            return free_at;
        }
        let [from, to] = self.crossbar_path(index);
        free_at.max(self.crossbar_inputs[from].free_at).max(self.crossbar_outputs[to].free_at)
    }

    /// Whether an input VC that has an output VC can ask for the crossbar. If not, it sleeps.
    #[inline(always)]
    pub(super) fn is_clear_to_send(&mut self, index: usize, cycle: &mut Cycle) -> bool {
        if self.allowance(index, self.inputs[index].output_vc, cycle) == 0 {
            self.sleep_on_output(index, cycle);
            return false;
        }
        let free_at = self.path_free_at(index, cycle.network);
        if free_at > cycle.now {
            cycle.wake(self.stages, index, free_at);
        }
        free_at <= cycle.now
    }

    /// Whether an input VC could send at once, were it given one of the `free` output VCs.
    #[inline(never)]
    pub(super) fn can_speculate(&mut self, index: usize, free: VcSet, cycle: &Cycle) -> bool {
        self.path_free_at(index, cycle.network) <= cycle.now
            && free.iter().any(|vc| self.allowance(index, vc, cycle) > 0)
            && self.wait_for(Stage::SwitchAllocation, cycle.now) == Ticks::ZERO
    }

    #[inline(never)]
    pub(super) fn allocate_crossbar(
        &mut self,
        wanted: [Contention; 2],
        cycle: &mut Cycle,
        scratch: &mut Scratch,
    ) {
        if wanted[0].any() | wanted[1].any() | self.allocator_sees_all() {
            self.resolve_crossbar_conflicts(wanted, cycle, scratch);
        }
        for request in &scratch.crossbar {
            self.grant_crossbar(request, cycle);
        }
        scratch.crossbar.clear();
    }

    #[inline(always)]
    fn allocator_sees_all(&self) -> bool {
        !PLAIN && self.design.switch_matching.sees_all
    }

    /// Leaves the winners in the list, and has the losers try again.
    #[inline(never)]
    fn resolve_crossbar_conflicts(
        &mut self,
        wanted: [Contention; 2],
        cycle: &mut Cycle,
        scratch: &mut Scratch,
    ) {
        let requests = &mut scratch.crossbar;
        let rivals =
            if self.allocator_sees_all() { 0 } else { Contention::gather(wanted, requests) };
        let mut open = rivals;
        if Self::pace(cycle.network).switching == Switching::WinnerTakeAll {
            open += self.honour_holds(&mut requests[rivals..]);
        }
        for request in &mut requests[open..] {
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
        let (allocator, table) = (&*self.design.switch_matching.allocator, &mut scratch.table);
        if !PLAIN && let Some(matcher) = &mut self.extras.switch_matcher {
            matcher.allocate(
                allocator,
                &mut requests[open..],
                (&mut scratch.keys, table),
                cycle.moment(),
            );
        } else {
            allocator.allocate(&mut requests[open..], table, &mut Matrix::default());
        }

        let (again, mut winners) = (cycle.now + self.design.switch_allocation, rivals);
        for position in rivals..requests.len() {
            let Request { ends, owner, speculative, verdict, .. } = requests[position];
            let lost = verdict == Verdict::Denied;
            if !speculative {
                self.inputs[owner as usize].ready = again;
                cycle.wheel().wake_if(lost, self.stages, owner as usize, again);
            }
            requests[winners] =
                Request { ends, ranks: [0; 2], owner, class: 0, speculative, verdict };
            winners += usize::from(!lost);
        }
        requests.truncate(winners);
    }

    /// A packet that has won keeps its ports, and the allocator matches only the others. Moves the
    /// requests that this settles to the front, and returns their number.
    #[inline(never)]
    fn honour_holds(&self, requests: &mut [Request]) -> usize {
        let holds = |&Request { ends: [from, to], owner, speculative, .. }: &Request| {
            let (input, last) =
                (&self.inputs[owner as usize], &self.crossbar_inputs[from as usize]);
            !speculative
                && (last.vc_pointer, u32::from(last.output_pointer)) == (input.vc.0, to)
                && u32::from(self.crossbar_outputs[to as usize].input_pointer) == from
                && !self.store[self.store.front(input.queue)].is_head()
        };
        let mut holders = 0;
        for position in 0..requests.len() {
            if holds(&requests[position]) {
                requests[position].verdict = Verdict::Granted;
                requests.swap(position, holders);
                holders += 1;
            }
        }
        let mut settled = holders;
        for position in holders..requests.len() {
            let [from, to] = requests[position].ends;
            if requests[..holders].iter().any(|held| held.ends[0] == from || held.ends[1] == to) {
                requests[position].verdict = Verdict::Denied;
                requests.swap(position, settled);
                settled += 1;
            }
        }
        settled
    }

    #[inline(always)]
    fn grant_crossbar(&mut self, request: &Request, cycle: &mut Cycle) {
        let (index, pace) = (request.owner as usize, Self::pace(cycle.network));
        let InputVc { progress, vc, output_vc, .. } = self.inputs[index];
        // A speculative grant is wasted if the packet got no VC, or one without credit.
        let allowance = match request.speculative {
            false if LOCKSTEP => 1,
            true if progress != Progress::Active => 0,
            _ => self.allowance(index, output_vc, cycle),
        };
        let (was_tail, free_at) =
            if allowance > 0 { self.traverse(index, allowance, cycle) } else { (true, cycle.now) };

        let [from, to] = request.ends.map(|end| end as usize);
        let (input, output) = (&mut self.crossbar_inputs[from], &mut self.crossbar_outputs[to]);
        if !LOCKSTEP {
            (input.free_at, output.free_at) = (free_at, free_at);
        }
        let after = |winner| pace.switching.pointer_after(winner, was_tail);
        input.vc_pointer = after(vc.index()) as u8;
        if request.verdict == Verdict::Granted || after(0) == 0 {
            input.output_pointer = after(to) as u16;
            output.input_pointer = after(from) as u16;
        }
        if !PLAIN
            && self.design.records_winners
            && let Some(matcher) = &mut self.extras.switch_matcher
        {
            matcher.record(request, !was_tail, cycle.moment());
        }
    }

    /// Moves a train from an input VC to its output. Returns whether it was its packet's last, and
    /// when the crossbar is free again.
    #[inline(always)]
    fn traverse(&mut self, index: usize, allowance: u32, cycle: &mut Cycle) -> (bool, Ticks) {
        let pace = Self::pace(cycle.network);
        let input = &mut self.inputs[index];
        let (slot, last_arrival) = self.store.take(&mut input.queue, allowance, cycle.now);
        let train = &self.store[slot];
        let (port, vc, was_tail) = (input.route.port, input.output_vc, train.is_tail());
        let granted = pace.through_stage(cycle.now, train.flits, last_arrival);
        let left = granted.delayed(self.design.switch_allocation - pace.core.period());
        if train.is_head() {
            input.route.stamp(self.store.header(slot));
        }
        cycle.return_credit(input.port, input.vc, left, pace);

        let output = &mut self.outputs[port.index()];
        output.credits.spend(vc, left.flits);
        output.flits_routed -= u32::from(left.flits);
        if was_tail {
            if LOCKSTEP {
                output.vcs.held.set(vc, false);
            } else {
                output.vcs.release(vc, granted.last, cycle.now);
            }
            if !output.sleepers.is_empty() {
                output.wake_sleepers(self.stages, cycle.next(), cycle.wheel());
                output.sleepers.clear();
            }
        }
        let crossed =
            left.delayed(self.wait_for(Stage::Crossbar, left.first) + self.design.crossbar);
        if !PLAIN
            && self.design.queues.is_some()
            && let Extras { queues: Some(queues), gauge, .. } = &mut *self.extras
        {
            let mut trains = Queue::EMPTY;
            self.store[slot].retime(crossed);
            self.store.push(&mut trains, slot);
            queues.book(self.inputs[index].route, vc, crossed.flits, gauge, cycle.now);
            queues.enter((port, vc), trains, &mut self.store, cycle);
        } else {
            self.drive_link(slot, (port, vc), crossed, cycle);
        }
        self.finish_train(index, was_tail, granted.last.max(left.first), cycle);
        (was_tail, granted.last)
    }

    /// Sends a train that will have `crossed` as soon as its link is free.
    #[inline(always)]
    fn drive_link(
        &mut self,
        slot: Slot,
        (port, vc): (Port, Vc),
        crossed: Passage,
        cycle: &mut Cycle,
    ) {
        let (network, pace) = (cycle.network, Self::pace(cycle.network));
        let output = &mut self.outputs[port.index()];
        if cycle.has_errors() && self.store[slot].is_head() {
            output.expose(self.store.header(slot), port, crossed.first, cycle);
        }
        let link = pace.link(network, output.class);
        let arrival = output.transmit(crossed, link, cycle.now, &self.design);
        if !PLAIN && self.design.gauge.is_some() {
            self.extras.gauge.send(port, vc, crossed.flits, cycle.now);
        }
        if let Some(credit) = cycle.send(&mut self.store, slot, (port, vc), arrival, pace) {
            self.credit(credit, cycle.now, network, cycle.wheel());
        }
    }
}
