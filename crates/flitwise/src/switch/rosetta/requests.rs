//! The inputs that ask for one VC of one output, and the two arbiters that choose among them.

use flitwise_engine::Bits;

use super::design::{PORTS, ROWS};
use crate::switch::layout::Seat;

const ROW: usize = PORTS / ROWS;

/// A tile picks one input of its row, and the output's multiplexer one row, each in turn.
#[derive(Clone, Copy, Default)]
pub(super) struct Requests {
    /// By row, the ranks of the inputs that ask.
    inputs: [u16; ROWS],
    next_rank: [u8; ROWS],
    /// Of all their packets.
    pub(super) flits: u32,
    next_row: u8,
}

impl Requests {
    #[inline(always)]
    pub(super) fn insert(&mut self, Seat { row, rank, .. }: Seat) {
        self.inputs[usize::from(row)] |= 1 << rank;
    }

    /// The row and rank of the input whose turn it is.
    #[inline(always)]
    pub(super) fn winner(&self) -> Option<(usize, usize)> {
        let mut rows = (0..ROWS).map(|nth| (usize::from(self.next_row) + nth) % ROWS);
        let row = rows.find(|&row| self.inputs[row] != 0)?;
        let rank = Bits::rotated(self.inputs[row].into(), self.next_rank[row].into()).next()?;
        Some((row, rank))
    }

    /// Moves both arbiters past an input that has been granted a packet, and may have more.
    #[inline(always)]
    pub(super) fn pass(&mut self, Seat { row, rank, .. }: Seat, has_more: bool) {
        let row = usize::from(row);
        self.inputs[row] &= !(u16::from(!has_more) << rank);
        (self.next_row, self.next_rank[row]) =
            ((row + 1) as u8, ((usize::from(rank) + 1) % ROW) as u8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_take_turns_and_so_do_the_inputs_of_each() {
        let seat =
            |(row, rank): (usize, usize)| Seat { row: row as u16, rank: rank as u16, column: 0 };
        let mut requests = Requests::default();
        [(0, 3), (0, 15), (3, 0)].into_iter().for_each(|place| requests.insert(seat(place)));
        let turns = [true, true, true, false, false, false].map(|has_more| {
            let winner = requests.winner().unwrap();
            requests.pass(seat(winner), has_more);
            winner
        });
        assert_eq!(turns, [(0, 3), (3, 0), (0, 15), (3, 0), (0, 3), (0, 15)]);
        assert_eq!(requests.winner(), None);
    }
}
