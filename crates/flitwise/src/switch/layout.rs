//! Where each port sits on a grid of tiles.

use flitwise_engine::Seed;
use rand::seq::SliceRandom;

/// Where a port is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seat {
    /// The row that its input feeds.
    pub(super) row: u16,
    /// Its number among the inputs of that row.
    pub(super) rank: u16,
    /// The column that feeds its output.
    pub(super) column: u16,
}

pub(super) struct Layout {
    pub(super) seats: Box<[Seat]>,
    /// The ports, row by row; and so column by column too.
    ports: Box<[u16]>,
    row_length: usize,
    column_length: usize,
}

impl Layout {
    /// Ports are symmetric, so they are dealt out at random and link kinds spread over the tiles.
    pub(super) fn shuffled(radix: usize, (rows, columns): (usize, usize), seed: Seed) -> Self {
        let mut ports: Box<[u16]> = (0..radix as u16).collect();
        ports.shuffle(&mut seed.stream());
        let (row_length, column_length) = (radix / rows, radix / columns);
        let mut seats: Box<[Seat]> = vec![Seat::default(); radix].into();
        for (at, &port) in ports.iter().enumerate() {
            let [row, rank, column] =
                [at / row_length, at % row_length, at / column_length].map(|n| n as u16);
            seats[usize::from(port)] = Seat { row, rank, column };
        }
        Self { seats, ports, row_length, column_length }
    }

    #[inline(always)]
    pub(super) fn input_at(&self, row: usize, rank: usize) -> usize {
        self.ports[row * self.row_length + rank].into()
    }

    #[inline(always)]
    pub(super) fn column_of(&self, port: usize) -> usize {
        self.seats[port].column.into()
    }

    /// The outputs of each column.
    pub(super) fn columns(&self) -> impl Iterator<Item = &[u16]> {
        self.ports.chunks(self.column_length)
    }
}
