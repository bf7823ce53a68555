//! The way into the stash, over the S VC, by join-shortest-queue in two steps.

use flitwise_engine::Ticks;

use super::pool::Entry;
use super::{Location, NO_STASH};
use crate::buffer::Slot;
use crate::ids::{Port, Vc};
use crate::routing::Route;
use crate::site::Cycle;
use crate::switch::tiled::Tiled;
use crate::train::Train;

/// A packet at the front of an input that is to be stored.
#[derive(Clone, Copy)]
pub(crate) struct Deposit {
    pub(crate) port: usize,
    pub(crate) head: Slot,
    pub(crate) user: u8,
    /// The column that the packet itself takes, if it only leaves a copy.
    pub(crate) beside: Option<usize>,
    /// The output that a diverted packet keeps.
    pub(crate) route: Option<(Route, Vc)>,
}

impl Tiled {
    /// Finds a packet a place, or else stalls its input until its turn. Returns when to try again,
    /// or now if it has one.
    #[inline(never)]
    pub(crate) fn await_place(&mut self, deposit: Deposit, cycle: &mut Cycle) -> Ticks {
        let (port, row_buses, stash) = (deposit.port, self.stages.row_buses, self.stash());
        if stash.storing[port].is_some() {
            return Ticks::NEVER;
        }
        let is_next = stash.stalled.front().is_none_or(|&first| first == port);
        if is_next && !stash.stalled.is_empty() && cycle.now < stash.next_turn {
            return stash.next_turn;
        }
        let (column, pool_has_room) =
            if is_next { self.choose_column(deposit, cycle.now) } else { (None, false) };
        let stash = self.stash();
        let Some(column) = column else {
            if !pool_has_room && !stash.stalled.contains(&port) {
                stash.stalled.push_back(port);
            }
            // Another input may take the last place meanwhile, which only looking can tell.
            return if pool_has_room { cycle.next() } else { Ticks::NEVER };
        };
        if stash.stalled.pop_front().is_some() {
            stash.next_turn = cycle.next();
            if let Some(&next) = stash.stalled.front() {
                cycle.wake(row_buses, next, stash.next_turn);
            }
        }
        self.reserve_place(deposit, column, cycle);
        cycle.now
    }

    /// Gives a packet a place if there is one for which no stalled input waits.
    pub(crate) fn seize_place(&mut self, deposit: Deposit, cycle: &mut Cycle) -> bool {
        let stash = self.stash();
        let may_try = stash.storing[deposit.port].is_none() && stash.stalled.is_empty();
        let column = may_try.then(|| self.choose_column(deposit, cycle.now).0).flatten();
        column.inspect(|&column| self.reserve_place(deposit, column, cycle)).is_some()
    }

    /// The first step: the column with the most S credits that can take the packet now, and whether
    /// the pool has room at all.
    ///
    /// Of columns with equal credits, one that the original does not take is better, as the two
    /// would share the tile's input; then the one with the emptiest stash.
    #[inline(always)]
    fn choose_column(
        &self,
        Deposit { port, head, beside, .. }: Deposit,
        now: Ticks,
    ) -> (Option<usize>, bool) {
        let (shape, pool) = (&self.shape, &self.stash.as_ref().expect(NO_STASH).pool);
        let (flits, lane) = (self.store[head].packet_flits, shape.storage_lane());
        let (mut best, mut pool_has_room) = ((0, 0), false);
        for column in 0..shape.columns {
            let free = pool.most_room_in(column);
            let fits = free >= flits.into();
            let usable =
                fits & (self.row_buffers.row_room_at(shape, port, lane, column, flits) <= now);
            let merit = u64::from(self.row_buffers.credits(shape.row_buffer(port, lane, column)))
                << 33
                | u64::from(Some(column) != beside) << 32
                | u64::from(free);
            pool_has_room |= fits;
            best = if usable & (merit > best.0) { (merit, column) } else { best };
        }
        ((best.0 > 0).then_some(best.1), pool_has_room)
    }

    #[inline(always)]
    fn reserve_place(&mut self, deposit: Deposit, column: usize, cycle: &mut Cycle) {
        let (Deposit { port, head, user, beside, route }, mut packet) =
            (deposit, *self.store.header(deposit.head));
        let stash = self.stash();
        let location = stash
            .pool
            .reserve(column, Entry::new(packet, Port(port as u16), user, beside.is_some(), route));
        stash.storing[port] = Some(location);
        self.tell_user(location, cycle.now, cycle, |it, stash| {
            it.taken(&mut packet, location, stash)
        });
        *self.store.header(head) = packet;
    }

    /// Lets a train that crosses the row bus drop into the S row buffer. In place of a header, it
    /// carries its place in the pool.
    #[inline(always)]
    pub(crate) fn enter_storage_vc(&mut self, port: usize, mut copy: Train, cycle: &mut Cycle) {
        let stash = self.stash();
        let location = stash.storing[port].expect("a packet that is stored has a place");
        if copy.is_tail() {
            stash.storing[port] = None;
        }
        copy.header = location.0;
        let mut output = stash.pool[location].port.into();
        let (slot, lane) = (self.store.insert(&copy), self.shape.storage_lane());
        if copy.is_head() && self.row_queue(self.crossing(port, lane, output)).is_empty() {
            output = self.steer_copy(port, slot, cycle);
        }
        self.enter_tile(port, lane, output, slot, cycle);
    }

    /// The second step: a copy that has come to the front of a tile's input takes the column
    /// channel with the most credits, among those whose stash has room, and its place moves there.
    /// Returns that channel's port.
    #[inline(always)]
    pub(crate) fn steer_copy(&mut self, port: usize, head: Slot, cycle: &mut Cycle) -> usize {
        let (shape, stash) = (&self.shape, self.stash.as_mut().expect(NO_STASH));
        let (location, row) =
            (Location(self.store[head].header), self.layout.seats[port].row.into());
        let credits = |port| {
            self.column_buffers
                .credits(shape.lane(shape.tile_output(port, row), shape.storage_lane()))
        };
        let column = self.layout.column_of(stash.pool[location].port.into());
        // The place that the copy gives up may be what a stalled input needs.
        if let Some(&first) = stash.stalled.front() {
            stash.next_turn = cycle.next();
            cycle.wake(self.stages.row_buses, first, stash.next_turn);
        }
        stash.pool.move_within(column, location, credits)
    }

    /// Takes a train that has crossed a stash's multiplexer.
    #[inline(never)]
    pub(crate) fn enter_stash(&mut self, slot: Slot, cycle: &mut Cycle) {
        let train = self.store[slot];
        self.store.remove(slot);
        if train.is_tail() {
            let location = Location(train.header);
            self.tell_user(location, train.last(), cycle, |it, stash| it.stored(location, stash));
        }
    }
}
