//! The grid of tiles, and where each port sits on it.

use flitwise_engine::Seed;
use rand::seq::SliceRandom;

/// P = R × I = C × O, and the lanes of each path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) radix: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// The most VCs on any link.
    pub(super) vcs: usize,
    /// Lanes are padded to a power of two, so that a shift and a mask take an index apart.
    lane_bits: u32,
}

impl Shape {
    pub(super) fn new(radix: usize, rows: usize, columns: usize, vcs: usize) -> Self {
        Self { radix, rows, columns, vcs, lane_bits: (vcs + 2).next_power_of_two().ilog2() }
    }

    #[inline(always)]
    pub(super) fn lanes(&self) -> usize {
        1 << self.lane_bits
    }

    /// The S VC.
    #[inline(always)]
    pub(super) fn storage_lane(&self) -> usize {
        self.vcs
    }

    /// The R VC.
    #[inline(always)]
    pub(super) fn retrieval_lane(&self) -> usize {
        self.vcs + 1
    }

    /// The index of a lane among those of all paths.
    #[inline(always)]
    pub(super) fn lane(&self, path: usize, lane: usize) -> usize {
        path << self.lane_bits | lane
    }

    /// The inverse of [`lane`](Self::lane).
    #[inline(always)]
    pub(super) fn path_and_lane(&self, index: usize) -> (usize, usize) {
        (index >> self.lane_bits, index & (self.lanes() - 1))
    }

    /// The buffer of an input's lane at the tile in `column`.
    #[inline(always)]
    pub(super) fn row_buffer(&self, port: usize, lane: usize, column: usize) -> usize {
        self.lane(port, lane) * self.columns + column
    }

    /// Where an input's row bus enters the tile in `column`.
    #[inline(always)]
    pub(super) fn tile_input(&self, port: usize, column: usize) -> usize {
        port * self.columns + column
    }

    /// Where the tile in `row` starts its channel to an output.
    #[inline(always)]
    pub(super) fn tile_output(&self, port: usize, row: usize) -> usize {
        port * self.rows + row
    }
}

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
    pub(super) fn shuffled(shape: Shape, seed: Seed) -> Self {
        let mut ports: Box<[u16]> = (0..shape.radix as u16).collect();
        ports.shuffle(&mut seed.stream());
        let (row_length, column_length) = (shape.radix / shape.rows, shape.radix / shape.columns);
        let mut seats: Box<[Seat]> = vec![Seat::default(); shape.radix].into();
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
