//! Port memories of two interleaved banks, each read by its normal path and by the stash.
//!
//! A packet's flits alternate between the banks, so two reads that start on different banks keep
//! out of each other's way. Writes choose their first bank and never wait.

use flitwise_engine::Ticks;

use crate::link::Passage;
use crate::train::Train;

#[derive(Clone, Copy, Debug)]
pub(super) enum Reader {
    RowBus,
    Link,
    Stash,
}

#[derive(Clone, Copy, Debug, Default)]
struct Read {
    start: Ticks,
    end: Ticks,
    period: Ticks,
    first_bank: u64,
}

/// For each port, its input and output memory; for each of those, the normal read and the stash's.
pub(super) struct Banks(Box<[[[Read; 2]; 2]]>);

/// The memory that a train is read from, which of its two reads that is, and its first flit's bank.
/// Bits of a packet's identity stand for where it happened to be written.
fn place(reader: Reader, train: &Train) -> (usize, usize, u64) {
    let (memory, read) = match reader {
        Reader::RowBus => (0, 0),
        Reader::Link => (1, 0),
        Reader::Stash => (usize::from(train.serial >> 1 & 1), 1),
    };
    (memory, read, u64::from((train.serial ^ train.offset) & 1))
}

impl Banks {
    pub(super) fn new(radix: usize) -> Self {
        Self(vec![Default::default(); radix].into())
    }

    /// Whether a train's first flit lies in the bank that its memory's other reader uses at `time`.
    pub(super) fn collides(&self, port: usize, reader: Reader, train: &Train, time: Ticks) -> bool {
        let (memory, read, bank) = place(reader, train);
        let Read { start, end, period, first_bank } = self.0[port][memory][1 - read];
        (start..end).contains(&time) && (first_bank + (time - start).0 / period.0) % 2 == bank
    }

    /// Notes the times at which a train's flits are read, one in each `period`.
    pub(super) fn read(
        &mut self,
        port: usize,
        reader: Reader,
        train: &Train,
        times: Passage,
        period: Ticks,
    ) {
        let (memory, read, first_bank) = place(reader, train);
        self.0[port][memory][read] =
            Read { start: times.first, end: times.last + period, period, first_bank };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_collides_on_every_second_cycle_of_the_other_in_its_memory() {
        let (mut banks, train) = (Banks::new(1), Train::default());
        banks.read(0, Reader::Stash, &train, Passage::paced(3, Ticks(10), Ticks(10)), Ticks(10));
        let collisions =
            |reader| [0, 10, 20, 30, 50].map(|time| banks.collides(0, reader, &train, Ticks(time)));
        assert_eq!(collisions(Reader::RowBus), [false, true, false, true, false]);
        assert_eq!(collisions(Reader::Link), [false; 5]);
    }
}
