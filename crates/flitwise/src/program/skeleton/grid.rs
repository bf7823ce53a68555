//! Ranks on a grid, and their neighbours.

use std::array::from_fn;
use std::cmp::Reverse;
use std::sync::Arc;

use crate::machine::Machine;
use crate::program::{Group, check_places};
use crate::settings::{ConfigError, Size};

/// The first axis runs fastest, unless the ranks have been renumbered.
#[derive(Clone)]
pub(super) struct Grid<const N: usize> {
    pub(super) sides: [u32; N],
    /// The cell of each rank, and the rank of each cell.
    numbering: Option<Arc<[Vec<u32>; 2]>>,
}

/// One of the 26 ranks around another.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    pub(super) rank: u32,
    /// 0 across a face, 1 across an edge and 2 across a corner.
    pub(super) across: usize,
    /// Whether it lies across the grid's boundary.
    pub(super) wraps: bool,
}

impl<const N: usize> Grid<N> {
    /// The setting `grid`, or else the squarest grid of all places.
    pub(super) fn new(sides: Option<&[u32]>, machine: &Machine) -> Result<Self, ConfigError> {
        let Some(sides) = sides else { return Ok(Self::squarest(machine.nodes)) };
        let valid = <[u32; N]>::try_from(sides).ok().filter(|sides| !sides.contains(&0));
        let fix = format!("give the ranks along each of {N} axes, such as {:?}", [4; N]);
        let sides = valid.ok_or_else(|| ConfigError::new("grid", "this is no such grid", fix))?;
        let ranks = sides.iter().fold(1u64, |ranks, &side| ranks.saturating_mul(side.into()));
        check_places(ranks, machine.nodes).map_err(|error| ConfigError {
            fix: format!("shrink the grid; or {}", error.fix),
            ..error.within("grid")
        })?;
        Ok(Self { sides, numbering: None })
    }

    fn squarest(ranks: u32) -> Self {
        let mut left = ranks;
        let sides = from_fn(|axis| {
            let is_enough = |side: u32| side.saturating_pow((N - axis) as u32) >= left;
            let side = (1..=left).find(|&it| left.is_multiple_of(it) && is_enough(it)).unwrap_or(1);
            left /= side;
            side
        });
        Self { sides, numbering: None }
    }

    /// The same with its ranks along a falling Morton curve, as BoxLib deals out its boxes.
    pub(super) fn in_morton_order(self) -> Self {
        let code = |&cell: &u32| {
            let at = self.position(cell);
            let bits = (0..32).flat_map(|bit| (0..N).map(move |axis| (bit, axis)));
            Reverse(
                bits.map(|(bit, axis)| u128::from(at[axis] >> bit & 1) << (bit * N + axis))
                    .sum::<u128>(),
            )
        };
        let mut cells: Vec<u32> = (0..self.ranks()).collect();
        cells.sort_by_cached_key(code);
        let mut ranks = vec![0; cells.len()];
        (0..).zip(&cells).for_each(|(rank, &cell)| ranks[cell as usize] = rank);
        Self { numbering: Some(Arc::new([cells, ranks])), ..self }
    }

    pub(super) fn ranks(&self) -> u32 {
        self.sides.iter().product()
    }

    fn stride(&self, axis: usize) -> u32 {
        self.sides[..axis].iter().product()
    }

    pub(super) fn position(&self, rank: u32) -> [u32; N] {
        let cell = self.numbering.as_ref().map_or(rank, |it| it[0][rank as usize]);
        from_fn(|axis| cell / self.stride(axis) % self.sides[axis])
    }

    /// The rank at an offset from another, and whether that is across the boundary.
    fn offset(&self, rank: u32, by: [i64; N]) -> (u32, bool) {
        let (at, mut cell, mut wraps) = (self.position(rank), 0, false);
        for axis in 0..N {
            let (there, side) = (i64::from(at[axis]) + by[axis], i64::from(self.sides[axis]));
            wraps |= !(0..side).contains(&there);
            cell += there.rem_euclid(side) as u32 * self.stride(axis);
        }
        (self.numbering.as_ref().map_or(cell, |it| it[1][cell as usize]), wraps)
    }

    /// The rank one step back or forth along an axis, if that is another one.
    pub(super) fn step(&self, rank: u32, axis: usize, by: i64, is_periodic: bool) -> Option<u32> {
        let (other, wraps) = self.offset(rank, from_fn(|it| if it == axis { by } else { 0 }));
        (other != rank && (is_periodic || !wraps)).then_some(other)
    }

    /// The ranks on either side along an axis, each with the `bytes` that it is sent.
    pub(super) fn along(
        &self,
        rank: u32,
        axis: usize,
        is_periodic: bool,
        bytes: u64,
    ) -> impl Iterator<Item = (u32, u64)> + Clone {
        let sides = [-1, 1].map(|by| self.step(rank, axis, by, is_periodic));
        sides.into_iter().flatten().map(move |other| (other, bytes))
    }

    /// The ranks that differ from one only along an axis.
    pub(super) fn line(&self, rank: u32, axis: usize) -> Group {
        let stride = self.stride(axis);
        Group::strided(rank - self.position(rank)[axis] * stride, stride, self.sides[axis])
    }
}

impl Grid<3> {
    /// The others around a rank, with those across the boundary.
    pub(super) fn around(&self, rank: u32) -> Vec<Neighbour> {
        let neighbour = |nth: i64| {
            let by = [nth % 3 - 1, nth / 3 % 3 - 1, nth / 9 - 1];
            let (other, wraps) = self.offset(rank, by);
            let axes = by.iter().filter(|&&it| it != 0).count();
            (other != rank).then(|| Neighbour { rank: other, across: axes - 1, wraps })
        };
        (0..27).filter_map(neighbour).collect()
    }

    /// Those inside the boundary, each with the bytes of its face, edge or corner.
    pub(super) fn halo(&self, rank: u32, bytes: [u64; 3]) -> Vec<(u32, u64)> {
        let inside = self.around(rank).into_iter().filter(|it| !it.wraps);
        inside.map(|it| (it.rank, bytes[it.across])).collect()
    }
}

/// The settings `face`, `edge` and `corner`.
pub(super) fn halo_bytes(sizes: [&Size; 3], machine: &Machine) -> Result<[u64; 3], ConfigError> {
    let bytes = |key, nth: usize| machine.units.bytes(key, sizes[nth]);
    Ok([bytes("face", 0)?, bytes("edge", 1)?, bytes("corner", 2)?])
}

/// The weights of a face, an edge and a corner in each exchange of a V-cycle: one on the way down
/// and one on the way up at each level, whose sides are half those of the level above.
pub(super) fn v_cycle(levels: u32) -> [Vec<u64>; 3] {
    let heights = || (0..levels).rev().chain(0..levels);
    [4u64, 2, 1].map(|growth| heights().map(|height| growth.pow(height)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_squarest_grid_has_all_ranks() {
        assert_eq!(Grid::<3>::squarest(1000).sides, [10, 10, 10]);
        assert_eq!(Grid::<3>::squarest(512).sides, [8, 8, 8]);
        assert_eq!(Grid::<2>::squarest(72).sides, [9, 8]);
        assert!((1..200).all(|ranks| Grid::<4>::squarest(ranks).ranks() == ranks));
    }
}
