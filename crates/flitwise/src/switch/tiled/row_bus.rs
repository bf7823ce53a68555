//! An input's VCs compete for its row bus, which reaches every tile of its row at once.

use flitwise_engine::{Bits, Ticks, Wheel};

use super::Tiled;
use super::banks::Reader;
use super::design::Design;
use super::input::Progress;
use crate::buffer::Slot;
use crate::ids::{LinkKind, Port, Vc};
use crate::link::Passage;
use crate::network::Network;
use crate::site::Cycle;
use crate::stats::Event;
use crate::switch::discard;

pub(super) struct RowBus {
    /// The lanes that hold a train, arrived or not.
    pub(super) occupied: u64,
    free_at: Ticks,
    port: u16,
    pointer: u8,
    /// Whether to wake it when one of its row buffers is read.
    pub(super) awaits_room: bool,
    pub(super) is_end_port: bool,
    extras: Extras,
}

/// What a bus must do besides moving trains. Most need none of it.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    /// Whether protocols, errors or the uses of the stash take an interest in its packets.
    pub(super) inspects: bool,
    /// Whether the uses may act on those that are blocked.
    pub(super) relieves: bool,
    pub(super) is_banked: bool,
}

impl RowBus {
    pub(super) fn new(
        port: usize,
        kind: Option<LinkKind>,
        design: &Design,
        inspects: bool,
    ) -> Self {
        let is_end_port = kind == Some(LinkKind::ENDPOINT);
        let needs = design.stash.as_ref().map(|stash| stash.needs);
        Self {
            occupied: 0,
            free_at: Ticks::ZERO,
            port: port as u16,
            pointer: 0,
            awaits_room: false,
            is_end_port,
            extras: Extras {
                inspects: inspects
                    || needs.is_some_and(|it| {
                        is_end_port || it.all_arrivals || it.blocked || it.collectives
                    }),
                relieves: needs.is_some_and(|needs| needs.blocked),
                is_banked: design.is_banked(),
            },
        }
    }
}

impl Tiled {
    /// A port's bus has the port's number. Buses for retrieval alone, if there are any, follow.
    #[inline(always)]
    pub(super) fn bus_of(&self, port: usize, lane: usize) -> usize {
        port + if lane == self.shape.retrieval_lane() {
            self.buses.len() - self.shape.radix
        } else {
            0
        }
    }

    /// Queues a train that has come by link, or from the stash.
    #[inline(always)]
    pub(super) fn enqueue_at_input(
        &mut self,
        bus: usize,
        (port, lane): (usize, usize),
        slot: Slot,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let waiting = &mut self.input_lanes[self.shape.lane(port, lane)];
        if waiting.queue.is_empty() {
            let row_bus = &mut self.buses[bus];
            row_bus.occupied |= 1 << lane;
            waiting.ready = network.pace.core.ceil(self.store[slot].first);
            wheel.wake(self.stages.row_buses, bus, waiting.ready.max(row_bus.free_at));
        }
        self.store.push(&mut waiting.queue, slot);
    }

    #[inline(never)]
    pub(super) fn run_row_bus(&mut self, bus: usize, cycle: &mut Cycle) {
        let RowBus { occupied, free_at, pointer, port, extras, .. } = self.buses[bus];
        let port = usize::from(port);
        if free_at <= cycle.now {
            let (mut lanes, mut retry) = (Bits::rotated(occupied, pointer.into()), Ticks::NEVER);
            let winner = loop {
                let Some(lane) = lanes.next() else {
                    return cycle.wake(self.stages.row_buses, bus, retry);
                };
                retry = retry.min(self.clear_to_cross(bus, (port, lane), extras, cycle));
                if retry <= cycle.now {
                    break lane;
                }
            };
            self.cross_row_bus(bus, (port, winner), extras, cycle);
        }
        let RowBus { occupied, free_at, .. } = self.buses[bus];
        if occupied != 0 {
            let arrivals =
                Bits(occupied).map(|lane| self.input_lanes[self.shape.lane(port, lane)].ready);
            cycle.wake(
                self.stages.row_buses,
                bus,
                arrivals.fold(Ticks::NEVER, Ticks::min).max(free_at),
            );
        }
    }

    #[inline(always)]
    fn cross_row_bus(
        &mut self,
        bus: usize,
        (port, lane): (usize, usize),
        extras: Extras,
        cycle: &mut Cycle,
    ) {
        let (pace, index) = (cycle.network.pace, self.shape.lane(port, lane));
        let waiting = &mut self.input_lanes[index];
        let progress = waiting.progress;
        let (crossed, was_tail) = if progress == Progress::Dropped {
            discard(&mut self.store, &mut waiting.queue, cycle)
        } else {
            let (slot, last) =
                self.store.take(&mut waiting.queue, pace.switching.longest_train(), cycle.now);
            let train = &mut self.store[slot];
            let crossed = pace.through_stage(cycle.now, train.flits, last);
            train.retime(crossed);
            (train.port, train.vc) = (waiting.route.port, waiting.output_vc);
            train.is_promised = waiting.is_promised;
            let (output, was_tail) = (train.port, train.is_tail());
            let copy =
                (progress != Progress::Crossing).then(|| train.bound_for(output, Vc(0), crossed));
            if train.is_head() {
                waiting.route.stamp(self.store.header(slot));
            }
            if extras.is_banked {
                self.occupy_banks(port, lane, slot, cycle);
            }
            if progress == Progress::Stashing {
                self.withdraw(slot, cycle);
            } else {
                self.enter_tile(port, lane, output.index(), slot, cycle);
            }
            if let Some(copy) = copy {
                self.enter_storage_vc(port, copy, cycle);
            }
            (crossed, was_tail)
        };

        let (row_bus, waiting) = (&mut self.buses[bus], &mut self.input_lanes[index]);
        row_bus.free_at = crossed.last;
        row_bus.pointer = pace.switching.pointer_after(lane, was_tail) as u8;
        if was_tail {
            (waiting.progress, waiting.is_promised) = (Progress::New, false);
        }
        if waiting.queue.is_empty() {
            row_bus.occupied &= !(1 << lane);
        } else {
            waiting.ready = pace.core.ceil(self.store[self.store.front(waiting.queue)].first);
        }
        if lane != self.shape.retrieval_lane() {
            cycle.return_credit(Port(port as u16), Vc(lane as u8), crossed, pace);
        } else if was_tail {
            self.finish_retrieval(port, cycle);
        }
    }

    /// Takes a train of a packet that goes into the stash out of the network.
    #[cold]
    fn withdraw(&mut self, slot: Slot, cycle: &mut Cycle) {
        if self.store[slot].is_tail() {
            cycle.count_discarded();
        }
        if self.store[slot].is_head() {
            cycle.tally.count(Event::Diversion, self.store.header(slot));
            self.store.remove_header(slot);
        }
        self.store.remove(slot);
    }

    fn reader_of(&self, lane: usize) -> Reader {
        if lane == self.shape.retrieval_lane() { Reader::Stash } else { Reader::RowBus }
    }

    #[cold]
    pub(super) fn bank_is_busy(&self, port: usize, lane: usize, front: Slot, now: Ticks) -> bool {
        self.banks.collides(port, self.reader_of(lane), &self.store[front], now)
    }

    #[cold]
    fn occupy_banks(&mut self, port: usize, lane: usize, slot: Slot, cycle: &Cycle) {
        let (train, period) = (&self.store[slot], cycle.network.pace.core.period());
        let times = Passage { first: cycle.now, last: train.last() - period, flits: train.flits };
        self.banks.read(port, self.reader_of(lane), train, times, period);
    }
}
