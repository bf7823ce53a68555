//! The small buffers between stages. A packet enters one only when all of it fits.

use flitwise_engine::Ticks;

use super::shape::Shape;
use crate::buffer::{Queue, Slot, TrainStore};
use crate::link::Passage;
use crate::train::Train;

#[derive(Clone, Copy, Debug)]
pub(super) struct InnerBuffer {
    /// Flits that are here, or whose packet has begun to enter or been promised room.
    used: u32,
    pub(super) queue: Queue,
}

/// The one read port that several buffers share.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reader {
    pub(super) free_at: Ticks,
    /// The buffer and length of the train that it read last.
    leaving_buffer: u32,
    leaving_flits: u16,
    /// The round-robin pointer of its arbiter.
    pub(super) pointer: u16,
    /// Its queues that hold trains; counted only for the inputs of tiles.
    pub(super) backlog: u16,
}

pub(super) struct InnerBuffers {
    pub(super) buffers: Box<[InnerBuffer]>,
    pub(super) readers: Box<[Reader]>,
    capacity: u32,
    packet_flits: u32,
    period: Ticks,
}

impl InnerBuffers {
    pub(super) fn new(
        buffers: usize,
        readers: usize,
        capacity: u32,
        packet_flits: u32,
        period: Ticks,
    ) -> Self {
        Self {
            buffers: vec![InnerBuffer { used: 0, queue: Queue::EMPTY }; buffers].into(),
            readers: vec![Reader::default(); readers].into(),
            capacity,
            packet_flits,
            period,
        }
    }

    /// A buffer's free room, counting a train that is still leaving it as gone.
    #[inline(always)]
    pub(super) fn credits(&self, buffer: usize) -> u32 {
        self.capacity - self.buffers[buffer].used
    }

    pub(super) fn used(&self, buffer: usize) -> u32 {
        self.buffers[buffer].used
    }

    /// Sets room aside for a packet, until it is [handed over](Self::redeem).
    pub(super) fn promise(&mut self, buffer: usize, flits: u16) {
        self.buffers[buffer].used += u32::from(flits);
    }

    /// Frees the room that was promised to a packet whose head is about to enter.
    #[cold]
    pub(super) fn redeem(&mut self, buffer: usize, flits: u16) {
        self.buffers[buffer].used -= u32::from(flits);
    }

    /// From when `flits` more fit in a buffer; never, until more has been read. If the caller
    /// knows that it `is_empty`, its counter stays out of the cache.
    #[inline(always)]
    pub(super) fn room_at(
        &self,
        buffer: usize,
        is_empty: bool,
        reader: usize,
        flits: u16,
    ) -> Ticks {
        let credits = if is_empty { self.capacity } else { self.credits(buffer) };
        let Some(spare) = credits.checked_sub(flits.into()) else { return Ticks::NEVER };
        if spare >= self.packet_flits {
            return Ticks::ZERO;
        }
        // The room of a leaving train counts from when the writer can no longer overtake it.
        let Reader { free_at, leaving_buffer, leaving_flits, .. } = self.readers[reader];
        let needs_it = spare < leaving_flits.into() && leaving_buffer == buffer as u32;
        if needs_it { free_at - self.period * leaving_flits.into() } else { Ticks::ZERO }
    }

    /// The same for the row buffer of a port's lane, which has no packet half way into it.
    #[inline(always)]
    pub(super) fn row_room_at(
        &self,
        shape: &Shape,
        port: usize,
        lane: usize,
        column: usize,
        flits: u16,
    ) -> Ticks {
        let reader = shape.tile_input(port, column);
        self.room_at(
            shape.row_buffer(port, lane, column),
            self.readers[reader].backlog == 0,
            reader,
            flits,
        )
    }

    /// Counts a train that enters a buffer, and `passes` straight through it or else waits there.
    /// A head takes the room of its whole packet.
    #[inline(always)]
    pub(super) fn enter(&mut self, buffer: usize, train: &Train, passes: bool) {
        let taken = if train.is_head() { train.packet_flits } else { 0 };
        let freed = if passes { train.flits } else { 0 };
        if taken != freed {
            let used = &mut self.buffers[buffer].used;
            *used = *used + u32::from(taken) - u32::from(freed);
            assert!(*used <= self.capacity, "a row or column buffer overran");
        }
    }

    /// Takes up to `limit` flits that have waited in a buffer's `queue`; see [`TrainStore::take`].
    #[inline(always)]
    pub(super) fn take(
        &mut self,
        buffer: usize,
        queue: &mut Queue,
        store: &mut TrainStore,
        limit: u32,
        now: Ticks,
    ) -> (Slot, Ticks) {
        let (slot, last) = store.take(queue, limit, now);
        self.buffers[buffer].used -= u32::from(store[slot].flits);
        (slot, last)
    }

    /// Occupies a reader with a train that will have `left` at the given times.
    #[inline(always)]
    pub(super) fn read(&mut self, buffer: usize, reader: usize, left: Passage, pointer: usize) {
        let reader = &mut self.readers[reader];
        (reader.free_at, reader.pointer) = (left.last, pointer as u16);
        (reader.leaving_buffer, reader.leaving_flits) = (buffer as u32, left.flits);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.buffers.iter().all(|buffer| buffer.used == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_trains_room_counts_late() {
        let mut inner = InnerBuffers::new(2, 1, 10, 8, Ticks(10));
        let mut train = Train::whole(&crate::packet::Packet { flits: 8, ..Default::default() });
        inner.enter(0, &train.split_off(4), true);
        assert_eq!(inner.credits(0), 6);
        inner.read(0, 0, Passage::paced(4, Ticks(110), Ticks(40)), 0);
        assert_eq!(
            [2, 3, 7].map(|flits| inner.room_at(0, false, 0, flits)),
            [Ticks::ZERO, Ticks(190), Ticks::NEVER]
        );
        assert_eq!(inner.room_at(1, true, 0, 10), Ticks::ZERO);
    }
}
