//! The grid of tiles, and the numbering of its buffers.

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
