//! Giving routed packets their places in the output queues.

use flitwise_engine::{Mask, Ticks};

use super::line::Line;
use super::{InputVc, OutputQueued, Progress};
use crate::arbiter::Bid;
use crate::buffer::{BufferShape, Credits};
use crate::ids::{Port, Vc, VcSet};
use crate::routing::Route;
use crate::site::Cycle;

/// The way into the queues of one output.
pub(super) struct Entrance {
    pub(super) room: Credits,
    /// The VCs at whose doors packets wait.
    wanted: VcSet,
    next_vc: u8,
}

impl Entrance {
    pub(super) fn new(buffer: &BufferShape) -> Self {
        Self { room: Credits::new(buffer), wanted: VcSet::default(), next_vc: 0 }
    }
}

/// The way into one queue.
#[derive(Default)]
pub(super) struct Door {
    /// Input VCs.
    waiting: Mask,
    pointer: u16,
    pub(super) line: Line,
}

impl OutputQueued {
    #[inline(always)]
    pub(super) fn door(&self, port: Port, vc: Vc) -> usize {
        port.index() * self.vcs + vc.index()
    }

    /// Has an input VC wait at the shortest queue of its route. Equal ones take turns.
    #[inline(always)]
    pub(super) fn enlist(&mut self, index: usize, route: Route, cycle: &mut Cycle) {
        let entrance = &mut self.entrances[route.port.index()];
        let vcs = route.vcs.iter_from(entrance.next_vc.into());
        let vc =
            vcs.min_by_key(|&vc| self.queues.unsent(route.port, vc)).expect("a route has a VC");
        entrance.next_vc = vc.0 + 1;
        entrance.wanted.set(vc, true);
        self.doors[self.door(route.port, vc)].waiting.insert(index);
        (self.inputs[index].route, self.inputs[index].output_vc) = (route, vc);
        cycle.wake(self.entrance_stages, route.port.index(), cycle.now);
    }

    /// Ends an input VC's wait, if it has one.
    #[inline(always)]
    pub(super) fn delist(&mut self, index: usize) {
        let InputVc { route, output_vc, .. } = self.inputs[index];
        let door = &mut self.doors[self.door(route.port, output_vc)];
        door.waiting.remove(index);
        self.entrances[route.port.index()].wanted.set(output_vc, !door.waiting.is_empty());
    }

    /// Whether the next switch is sure to take the packet at the front of an input VC.
    pub(super) fn has_room_beyond(&mut self, index: usize, cycle: &Cycle) -> bool {
        let InputVc { route, output_vc, queue, .. } = self.inputs[index];
        let flits = self.store[self.store.front(queue)].packet_flits;
        !self.queues.with_room(route.port, VcSet::of(output_vc), flits, cycle.next()).is_empty()
    }

    /// Lets packets in until the next one does not fit. None passes it, so that it cannot starve.
    #[inline(never)]
    pub(super) fn run_entrance(&mut self, port: Port, cycle: &mut Cycle) {
        let mut retry = Ticks::NEVER;
        for vc in self.entrances[port.index()].wanted.iter() {
            while let Some(index) = self.next_in_turn(self.door(port, vc), cycle) {
                let flits = self.store[self.store.front(self.inputs[index].queue)].packet_flits;
                let account = &mut self.entrances[port.index()].room;
                let room = account.room_for(vc, flits.into(), cycle.now);
                if room < flits.into() {
                    // An arbiter's keys may change with time, and favour a shorter packet.
                    let may_change = self.arbiters.is_some() && room > 0;
                    retry =
                        retry.min(if may_change { cycle.next() } else { account.await_credit() });
                    break;
                }
                self.delist(index);
                if !self.inputs[index].counts_on_room || self.has_room_beyond(index, cycle) {
                    self.give_place(index, flits, cycle);
                }
            }
        }
        cycle.wake(self.entrance_stages, port.index(), retry);
    }

    #[inline(always)]
    fn next_in_turn(&self, door: usize, cycle: &Cycle) -> Option<usize> {
        let mut waiting = self.doors[door].waiting.iter_from(self.doors[door].pointer.into());
        let Some(arbiters) = &self.arbiters else { return waiting.next() };
        waiting.min_by_key(|&index| {
            let packet = self.store.packet(self.store.front(self.inputs[index].queue));
            arbiters
                .key(Bid { arbiter: door, requester: index, lane: index, packet }, cycle.moment())
        })
    }

    #[inline(always)]
    fn give_place(&mut self, index: usize, flits: u16, cycle: &mut Cycle) {
        let InputVc { route, output_vc, queue, .. } = self.inputs[index];
        let door = self.door(route.port, output_vc);
        let packet = self.store.header(self.store.front(queue));
        if let Some(arbiters) = &mut self.arbiters {
            arbiters.move_on(
                Bid { arbiter: door, requester: index, lane: index, packet },
                cycle.moment(),
            );
        }
        route.stamp(packet);
        self.entrances[route.port.index()].room.spend(output_vc, flits);
        self.queues.book(route, output_vc, flits, &mut self.gauge, cycle.now);
        self.doors[door].pointer = index as u16 + 1;
        self.inputs[index].ticket = self.doors[door].line.join();
        self.inputs[index].progress = Progress::Placed;
        self.move_train(index, cycle);
    }
}
