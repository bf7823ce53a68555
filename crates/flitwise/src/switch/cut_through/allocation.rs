//! The iterative, input-first separable allocator, and what follows from its grants.

use flitwise_engine::Ticks;

use super::output::UNCLAIMED;
use super::{CutThrough, Input, Lane};
use crate::arbiter::{Request, round_robin_rank};
use crate::ids::{Port, Vc};
use crate::site::Cycle;
use crate::switch::Switch;

impl<const PLAIN: bool> CutThrough<PLAIN> {
    /// An input picks the next of its VCs whose packet could go now, and its arbiter moves on even
    /// if that then loses. If there is none, it sleeps until there may be.
    #[inline(always)]
    pub(super) fn nominate(&mut self, port: usize, cycle: &mut Cycle) -> Option<Request> {
        let (Input { occupied, pointer, yields, is_reviewed, .. }, mut retry) =
            (self.inputs[port], Ticks::NEVER);
        for vc in occupied.iter_from(pointer.into()) {
            let Lane { arrival, route, flits, .. } = self.lanes[self.lane(port, vc)];
            if arrival > cycle.now {
                retry = retry.min(arrival);
                continue;
            }
            if is_reviewed {
                // Rounding up a later tick would be exact for a far shorter time.
                let reviews = self.design.reviews;
                retry = retry.min(reviews.floor(cycle.now) + reviews.period());
            }
            let output = &mut self.outputs[route.port.index()];
            if output.opens_at > cycle.now {
                retry = retry.min(output.opens_at);
            } else if output.has_room(route.vcs, flits, cycle.now) {
                self.inputs[port].pointer = vc.0 + 1;
                let rank = u32::from(yields) << 16 | round_robin_rank(port, output.pointer);
                output.claim = output.claim.min(rank);
                return Some(Request::new(vc.index(), [port, route.port.index()], [0, rank]));
            } else if !route.vcs.is_empty() {
                retry = retry.min(output.await_credit(port));
            }
        }
        cycle.wake(self.stages, port, retry);
        None
    }

    /// Each output grants the best of its claims, and the losers pick again.
    #[inline(always)]
    pub(super) fn allocate(&mut self, requests: &mut Vec<Request>, cycle: &mut Cycle) {
        for iterations_left in (0..self.design.iterations).rev() {
            let mut losers = 0;
            for index in 0..requests.len() {
                let Request { ends: [from, to], ranks: [_, rank], owner, .. } = requests[index];
                if self.outputs[to as usize].claim == rank {
                    self.grant(from as usize, Vc(owner as u8), cycle);
                } else {
                    requests.swap(losers, index);
                    losers += 1;
                }
            }
            requests.truncate(losers);
            if losers == 0 {
                break;
            }
            requests.retain_mut(|request| {
                let port = request.ends[0] as usize;
                if iterations_left == 0 {
                    cycle.wake(self.stages, port, cycle.next());
                    return false;
                }
                self.nominate(port, cycle).map(|again| *request = again).is_some()
            });
        }
    }

    /// Sends the packet at the front of an input VC on its way.
    #[inline(always)]
    fn grant(&mut self, port: usize, input_vc: Vc, cycle: &mut Cycle) {
        let (network, pace, index) =
            (cycle.network, Self::pace(cycle.network), self.lane(port, input_vc));
        let Lane { route, flits, ref mut queue, .. } = self.lanes[index];
        let (slot, last_arrival) = self.store.take(queue, flits.into(), cycle.now);
        let left = self.design.crossing(pace.core, cycle.now, flits, last_arrival);
        route.stamp(self.store.header(slot));
        cycle.return_credit(Port(port as u16), input_vc, left, pace);

        let output = &mut self.outputs[route.port.index()];
        let vc = output.take_vc(route, flits, self.design.selection, cycle);
        (output.claim, output.pointer) = (UNCLAIMED, port as u16 + 1);
        let crossed = left.delayed(self.design.pipeline - pace.core.period());
        if cycle.has_errors() {
            let header = self.store.header(slot);
            cycle.expose_on_link(header, route.port, crossed.first, &mut output.link_free_at);
        }
        // A consumption buffer takes a packet in every cycle.
        let held_until = if route.step().is_none() { cycle.next() } else { left.last };
        let arrival = output.transmit(crossed, held_until, network, pace);
        if let Some(gauge) = &mut self.gauge {
            gauge.enqueue(route, vc, flits, cycle.now);
            gauge.send(route.port, vc, flits, cycle.now);
        }
        if let Some(credit) = cycle.send(&mut self.store, slot, (route.port, vc), arrival, pace) {
            self.credit(credit, cycle.now, network, cycle.wheel());
        }

        self.move_up(port, input_vc, network);
        self.inputs[port].free_at = left.last;
        let arrivals =
            self.inputs[port].occupied.iter().map(|vc| self.lanes[self.lane(port, vc)].arrival);
        cycle.wake(self.stages, port, arrivals.fold(Ticks::NEVER, Ticks::min).max(left.last));
    }
}
