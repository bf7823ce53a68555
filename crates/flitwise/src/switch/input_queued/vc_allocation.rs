//! Matching input VCs to output VCs. It needs no credit.

use super::{InputQueued, Progress};
use crate::arbiter::{Contention, Matrix, Request, Side, Verdict, round_robin_rank};
use crate::ids::{Vc, VcSet};
use crate::site::{Cycle, Scratch};

impl<const LOCKSTEP: bool, const PLAIN: bool> InputQueued<LOCKSTEP, PLAIN> {
    /// The output VCs that a routed packet may have now.
    #[inline(always)]
    fn free_vcs(&mut self, index: usize, cycle: &Cycle) -> VcSet {
        let route = &self.inputs[index].route;
        let output = &mut self.outputs[route.port.index()];
        let taken = if LOCKSTEP { output.vcs.held } else { output.vcs.taken(cycle.now) };
        let open = output.credits.open_vcs(route.vcs.without(taken), cycle.now);
        if !PLAIN && self.design.vc_busy_when_full {
            return open.filter(|vc| output.credits.room_for(vc, 1, cycle.now) > 0);
        }
        open
    }

    /// Asks for the free output VC that the input's arbiter prefers. Returns whether a speculative
    /// router should ask for the crossbar too.
    #[inline(always)]
    pub(super) fn request_vc(
        &mut self,
        index: usize,
        cycle: &mut Cycle,
        requests: &mut Vec<Request>,
        wanted_outputs: &mut Contention,
    ) -> bool {
        let free = self.free_vcs(index, cycle);
        let input = &self.inputs[index];
        let (port, vcs) = (input.route.port.index(), self.design.vcs);
        let pointer = usize::from(input.vc_pointer).wrapping_sub(port * vcs);
        let in_turn = free.iter_from(if pointer < vcs { pointer } else { 0 });
        let mut choices =
            in_turn.map(|vc| Request::new(index, [index, port * vcs + vc.index()], [0; 2]));
        let preferred = if !PLAIN
            && let Some(matcher) = &self.extras.vc_matcher
            && matcher.tells_outputs_apart()
        {
            choices.min_by_key(|request| matcher.key(Side::Input, request, cycle.moment()))
        } else {
            choices.next()
        };
        let Some(request) = preferred else {
            if self.design.wait_for_tail_credit || (!PLAIN && self.design.vc_busy_when_full) {
                self.sleep_on_output(index, cycle);
            } else {
                self.outputs[port].sleepers.insert(index);
            }
            if !LOCKSTEP {
                cycle.wake(self.stages, index, self.outputs[port].vcs.next_release(cycle.now));
            }
            return false;
        };
        wanted_outputs.add(port);
        requests.push(request);
        self.design.speculative && self.can_speculate(index, free, cycle)
    }

    /// Alone at its output, a request gets what it prefers. Otherwise the allocator sees every
    /// free VC that each could take.
    #[inline(never)]
    pub(super) fn allocate_vcs(
        &mut self,
        contended: bool,
        cycle: &mut Cycle,
        scratch: &mut Scratch,
    ) {
        if contended || (!PLAIN && self.design.vc_matching.sees_all) {
            self.resolve_vc_conflicts(cycle, scratch);
        }
        for request in &scratch.vcs {
            if request.verdict != Verdict::Denied {
                self.grant_vc(request, cycle);
            }
        }
        scratch.vcs.clear();
    }

    #[inline(never)]
    fn resolve_vc_conflicts(&mut self, cycle: &mut Cycle, scratch: &mut Scratch) {
        let requesters = scratch.vcs.len();
        for position in 0..requesters {
            let index = scratch.vcs[position].owner as usize;
            let free = self.free_vcs(index, cycle);
            let input = &mut self.inputs[index];
            for vc in free.iter() {
                let wanted = input.route.port.index() * self.design.vcs + vc.index();
                let ranks = [
                    round_robin_rank(wanted, input.vc_pointer),
                    round_robin_rank(index, self.vc_pointers[wanted]),
                ];
                scratch.vcs.push(Request::new(index, [index, wanted], ranks));
            }
            // Winner or loser, it goes on when the allocation is over.
            input.ready = cycle.now + self.design.vc_allocation;
            cycle.wake(self.stages, index, input.ready);
        }
        scratch.vcs.drain(..requesters);
        let (allocator, Scratch { vcs: requests, keys, table, .. }) =
            (&*self.design.vc_matching.allocator, scratch);
        if !PLAIN && let Some(matcher) = &mut self.extras.vc_matcher {
            matcher.allocate(allocator, requests, (keys, table), cycle.moment());
        } else {
            allocator.allocate(requests, table, &mut Matrix::default());
        }
    }

    #[inline(always)]
    fn grant_vc(&mut self, request: &Request, cycle: &mut Cycle) {
        let [index, granted] = request.ends.map(|end| end as usize);
        let input = &mut self.inputs[index];
        let port = input.route.port.index();
        if request.verdict == Verdict::Granted {
            input.vc_pointer = granted as u16 + 1;
            self.vc_pointers[granted] = index as u16 + 1;
        }
        input.output_vc = Vc((granted - port * self.design.vcs) as u8);
        self.outputs[port].vcs.held.set(input.output_vc, true);
        if input.progress == Progress::Unrouted {
            self.outputs[port].flits_routed +=
                u32::from(self.store[self.store.front(input.queue)].packet_flits);
        }
        input.progress = Progress::Active;
        input.ready = cycle.now + self.design.vc_allocation;
        cycle.wake(self.stages, index, input.ready);
        if !PLAIN {
            self.note_vc_grant(request, cycle);
        }
    }

    #[inline(always)]
    fn note_vc_grant(&mut self, request: &Request, cycle: &Cycle) {
        let (input, extras) = (&mut self.inputs[request.owner as usize], &mut *self.extras);
        if let Some(matcher) = &mut extras.vc_matcher {
            matcher.record(request, false, cycle.moment());
        }
        if extras.queues.is_some() {
            input.output_lane = input.output_vc.0 % self.design.output_speedup as u8;
        } else {
            let flits = self.store[self.store.front(input.queue)].packet_flits;
            extras.gauge.enqueue(input.route, input.output_vc, flits, cycle.now);
        }
    }
}
