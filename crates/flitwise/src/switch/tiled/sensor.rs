//! What a routing may sense of the switch, and the room that flexible VCs count on.
//!
//! A packet is bound to its output VC while it still waits in the row buffer of its input VC, where
//! others can overtake it. So room in the next switch is never sure. It is promised the first room
//! that belongs to its output VC instead, that of the column buffer.

use flitwise_engine::Ticks;

use super::Tiled;
use crate::ids::{Port, Vc, VcSet};
use crate::routing::{Route, Sensor};
use crate::site::Cycle;

/// The switch as the packet at the front of a lane sees it.
pub(super) struct View<'a> {
    tiled: &'a mut Tiled,
    port: usize,
    lane: usize,
    now: Ticks,
    /// A link may have settled its credits up to an edge within this cycle.
    last_tick: Ticks,
}

impl Tiled {
    #[inline(always)]
    pub(super) fn view(&mut self, (port, lane): (usize, usize), cycle: &Cycle) -> View<'_> {
        View { tiled: self, port, lane, now: cycle.now, last_tick: cycle.next() - Ticks(1) }
    }
}

impl View<'_> {
    fn column_buffer(&self, output: Port, vc: Vc) -> usize {
        let Tiled { shape, layout, .. } = &*self.tiled;
        shape
            .lane(shape.tile_output(output.index(), layout.seats[self.port].row.into()), vc.index())
    }

    /// A packet behind one that may have to wait is not sure to get there.
    fn can_promise(&mut self, output: Port, vcs: VcSet, flits: u16) -> VcSet {
        let ahead =
            *self.tiled.row_queue(self.tiled.crossing(self.port, self.lane, output.index()));
        let Tiled { store, column_buffers, shape, .. } = &*self.tiled;
        if self.lane >= shape.vcs || store.back(ahead).is_some_and(|train| !train.is_promised) {
            return VcSet::default();
        }
        vcs.filter(|vc| {
            column_buffers.room_at(self.column_buffer(output, vc), false, output.index(), flits)
                <= self.now
        })
    }

    /// Whether a route's VC can be promised.
    pub(super) fn is_sure(&mut self, route: Route, flits: u16) -> bool {
        route.step().is_some() && !self.can_promise(route.port, route.vcs, flits).is_empty()
    }

    pub(super) fn promise(&mut self, output: Port, vc: Vc, flits: u16) {
        let buffer = self.column_buffer(output, vc);
        self.tiled.column_buffers.promise(buffer, flits);
    }
}

impl Sensor for View<'_> {
    /// The flits in this switch that are routed to the port.
    #[inline]
    fn queue(&mut self, port: Port, _: VcSet) -> u32 {
        self.tiled.outputs[port.index()].flits_bound
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        if self.tiled.makes_promises {
            return self.can_promise(port, vcs, flits);
        }
        let output = &mut self.tiled.outputs[port.index()];
        output.link_credits.settle(self.last_tick);
        vcs.filter(|vc| output.link_credits.room(vc) >= output.flits_bound + u32::from(flits))
    }

    fn occupancy(&mut self, port: Port, vc: Vc) -> u32 {
        let in_column = self.tiled.column_buffers.used(self.column_buffer(port, vc));
        let output = &mut self.tiled.outputs[port.index()];
        output.link_credits.settle(self.last_tick);
        output.buffer_credits.settle(self.now);
        in_column
            + output.buffer_credits.outstanding_on(vc)
            + output.link_credits.outstanding_on(vc)
    }

    fn input_vc(&self) -> Option<Vc> {
        (self.lane < self.tiled.shape.vcs).then_some(Vc(self.lane as u8))
    }
}
