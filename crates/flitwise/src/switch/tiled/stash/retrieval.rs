//! The way out of the stash, over the R VC.

use flitwise_engine::Ticks;

use super::Location;
use super::pool::Deletion;
use crate::ids::Vc;
use crate::link::Passage;
use crate::packet::Packet;
use crate::routing::Route;
use crate::site::Cycle;
use crate::switch::tiled::Tiled;
use crate::train::Train;

impl Tiled {
    /// Queues a stored packet for its port's row bus.
    pub(super) fn read_out(&mut self, location: Location, time: Ticks, cycle: &mut Cycle) {
        let entry = &self.stash().pool[location];
        let (port, packet) = (entry.port.into(), entry.packet);
        self.enter_retrieval_vc(port, &packet, Some(location), time, cycle);
    }

    pub(super) fn enter_retrieval_vc(
        &mut self,
        port: usize,
        packet: &Packet,
        from: Option<Location>,
        time: Ticks,
        cycle: &mut Cycle,
    ) {
        let (mut train, period) = (Train::whole(packet), cycle.network.pace.core.period());
        train.retime(Passage::paced(train.flits, time + period, period));
        let (slot, lane) = (self.store.insert(&train), self.shape.retrieval_lane());
        self.store.attach_header(slot, packet);
        self.stash().retrieving[port].push_back(from);
        self.enqueue_at_input(
            self.bus_of(port, lane),
            (port, lane),
            slot,
            cycle.network,
            cycle.wheel(),
        );
        cycle.count_created();
    }

    /// The output and VC of the first packet in a port's R VC, if it has kept them.
    pub(crate) fn kept_route(&mut self, port: usize) -> Option<(Route, Vc)> {
        let stash = self.stash();
        stash.pool[stash.retrieving[port][0]?].route
    }

    /// The last train of that packet has been granted the row bus.
    #[inline(never)]
    pub(crate) fn finish_retrieval(&mut self, port: usize, cycle: &mut Cycle) {
        let stash = self.stash();
        let Some(Some(location)) = stash.retrieving[port].pop_front() else { return };
        stash.pool[location].is_wanted = false;
        self.tell_user(location, cycle.now, cycle, |it, stash| it.retrieved(location, stash));
        // Inputs whose bus has run in this cycle could not see the place, so none may.
        self.stash().next_turn = cycle.next();
        self.free_if_due(location, cycle.next(), cycle);
    }

    /// Frees a place that has been deleted and is not being read, for stalled inputs `from` a time.
    #[inline(always)]
    pub(super) fn free_if_due(&mut self, location: Location, from: Ticks, cycle: &mut Cycle) {
        let (row_buses, stash) = (self.stages.row_buses, self.stash());
        let entry = &stash.pool[location];
        if entry.deletion == Deletion::Due && !entry.is_wanted {
            stash.pool.delete(location);
            if let Some(&first) = stash.stalled.front() {
                cycle.wake(row_buses, first, from);
            }
        }
    }
}
