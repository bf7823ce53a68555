//! The small buffers between stages. A packet enters one only when all of it fits.

use flitwise_engine::Ticks;

use crate::buffer::Queue;
use crate::link::Passage;

#[derive(Clone, Copy, Debug)]
pub(super) struct InnerBuffer {
    /// Flits that are here, or whose packet has begun to enter.
    used: u32,
    pub(super) queue: Queue,
}

/// The one read port that several buffers share.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reader {
    pub(super) free_at: Ticks,
    /// The train that it read last: when its room counts, its buffer, and its length.
    left_at: Ticks,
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
}

impl InnerBuffers {
    pub(super) fn new(buffers: usize, readers: usize, capacity: u32) -> Self {
        Self {
            buffers: vec![InnerBuffer { used: 0, queue: Queue::EMPTY }; buffers].into(),
            readers: vec![Reader::default(); readers].into(),
            capacity,
        }
    }

    /// A buffer's free room, counting a train that is still leaving it as gone.
    #[inline(always)]
    pub(super) fn credits(&self, buffer: usize) -> u32 {
        self.capacity - self.buffers[buffer].used
    }

    /// From when `flits` more fit in a buffer; never, until more has been read.
    #[inline(always)]
    pub(super) fn room_at(&self, buffer: usize, reader: usize, flits: u16) -> Ticks {
        let Some(spare) = self.credits(buffer).checked_sub(flits.into()) else {
            return Ticks::NEVER;
        };
        let reader = &self.readers[reader];
        let needs_leaving_room =
            (reader.leaving_buffer == buffer as u32) & (spare < reader.leaving_flits.into());
        if needs_leaving_room { reader.left_at } else { Ticks::ZERO }
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, buffer: usize, flits: u16) {
        self.buffers[buffer].used += u32::from(flits);
        assert!(self.buffers[buffer].used <= self.capacity, "a row or column buffer overran");
    }

    /// Occupies a reader with a train that will have `left` at the given times. Its room counts
    /// from when a writer, at one flit in each `period`, can no longer overtake it.
    #[inline(always)]
    pub(super) fn read(
        &mut self,
        buffer: usize,
        reader: usize,
        left: Passage,
        period: Ticks,
        pointer: usize,
    ) {
        self.buffers[buffer].used -= u32::from(left.flits);
        let reader = &mut self.readers[reader];
        (reader.free_at, reader.pointer) = (left.last, pointer as u16);
        reader.left_at = left.paced_start(period) - period;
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
        let mut inner = InnerBuffers::new(2, 1, 10);
        inner.reserve(0, 8);
        assert_eq!([2, 3].map(|flits| inner.room_at(0, 0, flits)), [Ticks::ZERO, Ticks::NEVER]);
        inner.read(0, 0, Passage::paced(4, Ticks(110), Ticks(40)), Ticks(10), 0);
        assert_eq!(
            [2, 3, 7].map(|flits| inner.room_at(0, 0, flits)),
            [Ticks::ZERO, Ticks(190), Ticks::NEVER]
        );
        assert_eq!(inner.room_at(1, 0, 10), Ticks::ZERO);
    }
}
