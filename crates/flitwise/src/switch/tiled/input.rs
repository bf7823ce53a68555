//! The packet at the front of an input's lane: from its inspection until it may cross the row bus.

use flitwise_engine::Ticks;

use super::Tiled;
use super::design::Design;
use super::row_bus::Extras;
use super::shape::Shape;
use super::stash::{Blocked, Deposit, Handling, Inlet, Relief};
use crate::buffer::{Queue, Slot};
use crate::ids::{Port, Vc};
use crate::packet::Flags;
use crate::routing::Route;
use crate::site::{Cycle, InputBuffer};

/// How far the packet at the front of a lane has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    /// It has not been inspected, or there is none.
    #[default]
    New,
    /// It has no route that lasts.
    Unrouted,
    Routed,
    /// It has room in its row buffer.
    Crossing,
    /// So has its copy for the stash.
    Copying,
    /// It has room on the way to the stash, and goes nowhere else.
    Stashing,
    Dropped,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InputLane {
    /// When the train at the front can first be seen. A head that has been inspected has the time
    /// of that; one that is barred has none.
    pub(super) ready: Ticks,
    pub(super) route: Route,
    pub(super) queue: Queue,
    pub(super) output_vc: Vc,
    pub(super) progress: Progress,
    pub(super) is_promised: bool,
    /// What a use of the stash wants done with the packet, and which use.
    handling: Handling,
    user: u8,
}

impl InputLane {
    pub(super) fn wanted_output(&self) -> Option<(Port, Vc)> {
        (self.progress == Progress::Routed).then_some((self.route.port, self.output_vc))
    }
}

impl Tiled {
    pub(super) fn input_buffer<'a>(
        lanes: &'a [InputLane],
        shape: &Shape,
        design: &Design,
        port: usize,
    ) -> InputBuffer<impl Iterator<Item = Queue> + use<'a>> {
        let queues = lanes[shape.lane(port, 0)..][..shape.vcs].iter().map(|lane| lane.queue);
        InputBuffer { port: Port(port as u16), queues, lag: design.routing }
    }

    /// When to ask again whether a lane's first train may cross. If that is not after now, its
    /// packet has been promised its room, and it must cross.
    #[inline(always)]
    pub(super) fn clear_to_cross(
        &mut self,
        bus: usize,
        (port, lane): (usize, usize),
        extras: Extras,
        cycle: &mut Cycle,
    ) -> Ticks {
        let index = self.shape.lane(port, lane);
        let InputLane { ready, queue, progress, .. } = self.input_lanes[index];
        if ready > cycle.now {
            return ready;
        }
        let head = self.store.front(queue);
        if extras.is_banked && self.bank_is_busy(port, lane, head, cycle.now) {
            return cycle.next();
        }
        if progress >= Progress::Crossing {
            return ready;
        }
        if extras.inspects
            && progress == Progress::New
            && let Some(time) = self.inspect(port, lane, head, cycle)
        {
            return time;
        }

        let InputLane { handling, user, progress, .. } = self.input_lanes[index];
        let deposit = Deposit { port, head, user, beside: None, route: None };
        if handling == Handling::Hold {
            return self.hold(index, deposit, cycle);
        }
        let flits = self.store[head].packet_flits;
        if progress != Progress::Routed {
            self.input_lanes[index].progress = Progress::Unrouted;
            let packet = *self.store.packet(head);
            let mut view = self.view((port, lane), cycle);
            let Some((route, provisional)) = cycle.route(&packet, index, &mut view) else {
                return cycle.next();
            };
            // The stash can relieve only a packet that has settled for its route.
            let settles = extras.relieves && cycle.network.router.selection.is_some();
            let is_settled = !provisional || (settles && !view.is_sure(route, flits));
            let waiting = &mut self.input_lanes[index];
            waiting.route = route;
            if is_settled {
                waiting.output_vc = self.outputs[route.port.index()].enlist(route.vcs, &packet);
                waiting.progress = Progress::Routed;
            }
        }

        let InputLane { route, progress, .. } = self.input_lanes[index];
        let is_routed = progress == Progress::Routed;
        let (column, copies) =
            (self.layout.column_of(route.port.index()), handling == Handling::Copy);
        let mut from = self.row_buffers.row_room_at(&self.shape, port, lane, column, flits);
        if copies && from <= cycle.now {
            from = self.await_place(Deposit { beside: Some(column), ..deposit }, cycle);
        }
        if extras.relieves && is_routed && !copies && lane != self.shape.retrieval_lane() {
            from = self.relieve(index, deposit, from, cycle);
            if self.input_lanes[index].progress > Progress::Crossing {
                return from;
            }
        }
        if from > cycle.now {
            self.buses[bus].awaits_room = true;
            return if is_routed { from } else { cycle.next() };
        }

        if !is_routed {
            self.commit((port, lane), head, cycle);
        }
        self.input_lanes[index].progress =
            if copies { Progress::Copying } else { Progress::Crossing };
        cycle.now
    }

    /// Binds a packet that is about to cross to its provisional route.
    #[inline(never)]
    fn commit(&mut self, (port, lane): (usize, usize), head: Slot, cycle: &Cycle) {
        let (index, packet) = (self.shape.lane(port, lane), self.store.packet(head));
        let (route, flits, makes_promises) =
            (self.input_lanes[index].route, packet.flits, self.makes_promises);
        let vc = self.outputs[route.port.index()].enlist(route.vcs, packet);
        let mut view = self.view((port, lane), cycle);
        let is_promised = makes_promises && view.is_sure(route, flits);
        if is_promised {
            view.promise(route.port, vc, flits);
        }
        let waiting = &mut self.input_lanes[index];
        (waiting.output_vc, waiting.is_promised) = (vc, is_promised);
    }

    fn inlet(&self, port: usize) -> Inlet {
        Inlet { port: Port(port as u16), is_end_port: self.buses[port].is_end_port }
    }

    /// Shows a new packet to the protocols and to the uses of the stash. Returns the answer of
    /// [`clear_to_cross`](Self::clear_to_cross), if that is known now.
    #[inline(never)]
    fn inspect(
        &mut self,
        port: usize,
        lane: usize,
        head: Slot,
        cycle: &mut Cycle,
    ) -> Option<Ticks> {
        let index = self.shape.lane(port, lane);
        if lane == self.shape.retrieval_lane() {
            let (route, vc) = self.kept_route(port)?;
            let waiting = &mut self.input_lanes[index];
            (waiting.route, waiting.output_vc, waiting.progress) = (route, vc, Progress::Routed);
            return None;
        }
        let needs = self
            .stash
            .as_ref()
            .map(|stash| stash.needs)
            .filter(|_| self.store.header(head).is_data());
        let is_end_port = self.buses[port].is_end_port;
        if is_end_port && needs.is_some() && !self.uses_admit(head, Port(port as u16)) {
            self.input_lanes[index].ready = Ticks::NEVER;
            self.stash().barred.push(index);
            return Some(Ticks::NEVER);
        }
        let buffer = || Self::input_buffer(&self.input_lanes, &self.shape, &self.design, port);
        let is_admitted = !cycle.inspects() || cycle.admit(&mut self.store, head, buffer());
        if !is_admitted {
            self.input_lanes[index].progress = Progress::Dropped;
            return Some(cycle.now);
        }
        let (handling, user) = if needs.is_some_and(|needs| is_end_port || needs.all_arrivals) {
            self.ask_handling(head, self.inlet(port), cycle)
        } else if self.store.header(head).flags.has(Flags::COLLECTIVE) {
            self.ask_combining(head, cycle)
        } else {
            (Handling::Pass, 0)
        };
        let waiting = &mut self.input_lanes[index];
        (waiting.handling, waiting.user) = (handling, user);
        (waiting.ready, waiting.progress) = (cycle.now, Progress::Unrouted);
        (handling == Handling::Drop).then(|| self.drop_front(index, head, cycle))
    }

    /// Has the packets that the uses have barred inspected again.
    #[cold]
    pub(super) fn readmit(&mut self, cycle: &mut Cycle) {
        while let Some(index) = self.stash().barred.pop() {
            self.input_lanes[index].ready = cycle.next();
            cycle.wake(self.stages.row_buses, self.shape.path_and_lane(index).0, cycle.next());
        }
    }

    fn drop_front(&mut self, index: usize, head: Slot, cycle: &mut Cycle) -> Ticks {
        self.input_lanes[index].progress = Progress::Dropped;
        cycle.tally.count_drop(self.store.header(head), cycle.now);
        cycle.now
    }

    #[cold]
    fn hold(&mut self, index: usize, deposit: Deposit, cycle: &mut Cycle) -> Ticks {
        let from = self.await_place(deposit, cycle);
        if from <= cycle.now {
            self.input_lanes[index].progress = Progress::Stashing;
        }
        from
    }

    /// Lets the uses of the stash act on a routed packet, unless its row buffer has room to spare.
    /// Returns when to ask again, given when that buffer has room for it.
    #[inline(never)]
    fn relieve(
        &mut self,
        index: usize,
        deposit: Deposit,
        room_at: Ticks,
        cycle: &mut Cycle,
    ) -> Ticks {
        let has_room = room_at <= cycle.now;
        let InputLane { ready, route, output_vc, .. } = self.input_lanes[index];
        let (output, flits) =
            (route.port.index(), u32::from(self.store[deposit.head].packet_flits));
        let (_, lane) = self.shape.path_and_lane(index);
        let credits = self.row_buffers.credits(self.shape.row_buffer(
            deposit.port,
            lane,
            self.layout.column_of(output),
        ));
        if has_room && credits >= flits + cycle.network.units.packet_flits {
            return room_at;
        }
        let ahead = self.store.iter(self.virtual_outputs[index * self.shape.radix + output]);
        let own: u32 = ahead.map(|train| u32::from(train.flits)).sum();
        let packet = *self.store.header(deposit.head);
        let blocked = Blocked {
            packet: &packet,
            inlet: self.inlet(deposit.port),
            since: ready,
            has_room,
            is_last_hop: route.step().is_none(),
            is_behind_own_output: own > 0 && 2 * own >= self.design.row_buffer - credits,
        };
        match self.ask_relief(&blocked, cycle) {
            (Relief::Wait(time), _) if has_room => time.max(cycle.next()),
            (Relief::NoneUntil(time) | Relief::Wait(time), _) => {
                room_at.min(time.max(cycle.next()))
            }
            (Relief::Drop, _) => {
                self.outputs[output].flits_bound -= u32::from(packet.flits);
                self.drop_front(index, deposit.head, cycle)
            }
            (Relief::Divert, user) => {
                if !self.seize_place(
                    Deposit { user, route: Some((route, output_vc)), ..deposit },
                    cycle,
                ) {
                    return cycle.next();
                }
                self.input_lanes[index].progress = Progress::Stashing;
                cycle.now
            }
        }
    }
}
