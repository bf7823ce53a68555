//! An input's VCs compete for its row bus, which reaches every tile of its row at once.

use flitwise_engine::{Bits, Ticks, Wheel};

use super::Tiled;
use super::output::Outputs;
use crate::buffer::{Queue, Slot};
use crate::ids::{LinkKind, Port, Vc};
use crate::network::Network;
use crate::protocol::Fate;
use crate::routing::Route;
use crate::site::Cycle;
use crate::switch::discard;

pub(super) struct Input {
    /// The lanes that hold a train, arrived or not.
    pub(super) occupied: u64,
    free_at: Ticks,
    pointer: u8,
    /// Whether to wake the bus when one of its row buffers is read.
    pub(super) awaits_room: bool,
    pub(super) is_end_port: bool,
}

impl Input {
    pub(super) fn new(kind: Option<LinkKind>) -> Self {
        let is_end_port = kind == Some(LinkKind::ENDPOINT);
        Self { occupied: 0, free_at: Ticks::ZERO, pointer: 0, awaits_room: false, is_end_port }
    }
}

/// How far the packet at the front of a lane has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Progress {
    /// The protocols have not seen it, or there is none.
    #[default]
    New,
    /// It has no route that lasts.
    Unrouted,
    Routed,
    /// It has room in its row buffer.
    Crossing,
    /// So has its copy for the stash.
    Copying,
    Dropped,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InputLane {
    /// When the train at the front can first be seen.
    ready: Ticks,
    route: Route,
    pub(super) queue: Queue,
    output_vc: Vc,
    progress: Progress,
}

impl InputLane {
    pub(super) fn wanted_output(&self) -> Option<(Port, Vc)> {
        (self.progress == Progress::Routed).then_some((self.route.port, self.output_vc))
    }
}

impl Tiled {
    /// Queues a train that has come by link, or from the stash.
    #[inline(always)]
    pub(super) fn enqueue_at_input(
        &mut self,
        port: usize,
        lane: usize,
        slot: Slot,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let waiting = &mut self.input_lanes[self.shape.lane(port, lane)];
        if waiting.queue.is_empty() {
            let input = &mut self.inputs[port];
            input.occupied |= 1 << lane;
            waiting.ready = network.pace.core.ceil(self.store[slot].first);
            wheel.wake(self.stages.row_buses, port, waiting.ready.max(input.free_at));
        }
        self.store.push(&mut waiting.queue, slot);
    }

    #[inline(never)]
    pub(super) fn run_row_bus(&mut self, port: usize, cycle: &mut Cycle) {
        let Input { occupied, free_at, pointer, .. } = self.inputs[port];
        if free_at <= cycle.now {
            let (mut lanes, mut retry) = (Bits::rotated(occupied, pointer.into()), Ticks::NEVER);
            let winner = loop {
                let Some(lane) = lanes.next() else {
                    return cycle.wake(self.stages.row_buses, port, retry);
                };
                retry = retry.min(self.clear_to_cross(port, lane, cycle));
                if retry <= cycle.now {
                    break lane;
                }
            };
            self.cross_row_bus(port, winner, cycle);
        }
        let input = &self.inputs[port];
        if input.occupied != 0 {
            let arrivals = Bits(input.occupied)
                .map(|lane| self.input_lanes[self.shape.lane(port, lane)].ready);
            cycle.wake(
                self.stages.row_buses,
                port,
                arrivals.fold(Ticks::NEVER, Ticks::min).max(input.free_at),
            );
        }
    }

    /// When to ask again whether a lane's first train may cross. If that is not after now, its
    /// packet has been promised its room, and it must cross.
    #[inline(always)]
    fn clear_to_cross(&mut self, port: usize, lane: usize, cycle: &mut Cycle) -> Ticks {
        let index = self.shape.lane(port, lane);
        let waiting = &mut self.input_lanes[index];
        if waiting.ready > cycle.now
            || matches!(
                waiting.progress,
                Progress::Crossing | Progress::Copying | Progress::Dropped
            )
        {
            return waiting.ready;
        }
        let head = self.store.front(waiting.queue);
        let packet = self.store.header(head);
        let flits = packet.flits;
        let is_retrieved = lane == self.shape.retrieval_lane();
        if waiting.progress != Progress::Routed {
            if waiting.progress == Progress::New
                && !is_retrieved
                && cycle.admit(packet, Port(port as u16)) == Fate::Drop
            {
                waiting.progress = Progress::Dropped;
                return cycle.now;
            }
            waiting.progress = Progress::Unrouted;
            let mut sensor = Outputs { outputs: &mut self.outputs, cycle_end: cycle.next() };
            let Some((route, provisional)) = cycle.route(packet, index, &mut sensor) else {
                return cycle.next();
            };
            waiting.route = route;
            if !provisional {
                waiting.output_vc = self.outputs[route.port.index()].enlist(route.vcs, flits);
                waiting.progress = Progress::Routed;
            }
        }

        let (route, is_routed) = (waiting.route, waiting.progress == Progress::Routed);
        let column = self.layout.column_of(route.port.index());
        let mut from = self.row_buffers.row_room_at(&self.shape, port, lane, column, flits);
        let copies = self.inputs[port].is_end_port
            && !is_retrieved
            && self.stash.as_ref().is_some_and(|stash| stash.wants_copy_of(packet));
        if copies && from <= cycle.now {
            from = self.begin_copy(port, column, head, cycle);
        }
        if from > cycle.now {
            self.inputs[port].awaits_room = true;
            return if is_routed { from } else { cycle.next() };
        }

        let waiting = &mut self.input_lanes[index];
        if !is_routed {
            waiting.output_vc = self.outputs[route.port.index()].enlist(route.vcs, flits);
        }
        waiting.progress = if copies { Progress::Copying } else { Progress::Crossing };
        cycle.now
    }

    #[inline(always)]
    fn cross_row_bus(&mut self, port: usize, lane: usize, cycle: &mut Cycle) {
        let (pace, index) = (cycle.network.pace, self.shape.lane(port, lane));
        let waiting = &mut self.input_lanes[index];
        let (crossed, was_tail) = if waiting.progress == Progress::Dropped {
            discard(&mut self.store, &mut waiting.queue, cycle)
        } else {
            let (slot, last) =
                self.store.take(&mut waiting.queue, pace.switching.longest_train(), cycle.now);
            let train = &mut self.store[slot];
            let crossed = pace.through_stage(cycle.now, train.flits, last);
            train.retime(crossed);
            (train.port, train.vc) = (waiting.route.port, waiting.output_vc);
            let (output, was_tail) = (train.port, train.is_tail());
            let copy = (waiting.progress == Progress::Copying)
                .then(|| train.bound_for(output, Vc(0), crossed));
            if train.is_head() {
                waiting.route.stamp(self.store.header(slot));
            }
            self.enter_tile(port, lane, output.index(), slot, cycle);
            if let Some(copy) = copy {
                self.multicast_copy(port, copy, cycle);
            }
            (crossed, was_tail)
        };
        if lane != self.shape.retrieval_lane() {
            cycle.return_credit(Port(port as u16), Vc(lane as u8), crossed, pace);
        }

        let (input, waiting) = (&mut self.inputs[port], &mut self.input_lanes[index]);
        input.free_at = crossed.last;
        input.pointer = pace.switching.pointer_after(lane, was_tail) as u8;
        if was_tail {
            waiting.progress = Progress::New;
        }
        if waiting.queue.is_empty() {
            input.occupied &= !(1 << lane);
        } else {
            waiting.ready = pace.core.ceil(self.store[self.store.front(waiting.queue)].first);
        }
    }
}
