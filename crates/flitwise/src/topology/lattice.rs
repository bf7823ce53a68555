//! Switches with coordinates, as meshes, tori and HyperX networks have them.

use flitwise_engine::Divisor;

use super::{check_size, one_for_each, product};
use crate::ids::MAX_RADIX;
use crate::settings::{ConfigError, OneOrMany, in_range};

/// The longest side, which keeps a route's length within a packet's hop count.
const MAX_SIDE: u32 = 4096;

/// Switches at the points of a box, and their endpoints. The first dimension varies fastest in the
/// numbers of both.
#[derive(Clone, Debug)]
pub struct Lattice {
    sides: Vec<Divisor>,
    /// A switch's endpoints along each dimension, up to the last in which it has several.
    block: Vec<Divisor>,
    switches: u32,
    endpoints_per_switch: u32,
}

/// A dimension in which two switches differ.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// The dimension.
    pub dimension: usize,
    /// Its length.
    pub side: u32,
    /// The first switch's coordinate.
    pub here: u32,
    /// The second's.
    pub there: u32,
}

impl Lattice {
    /// From the settings `shape` and `endpoints_per_switch`.
    pub(crate) fn new(shape: &[u32], block: &[u32]) -> Result<Self, ConfigError> {
        if shape.is_empty() {
            let fix = "write one such as [8, 8]";
            return Err(ConfigError::new("shape", "there is no dimension", fix));
        }
        shape.iter().try_for_each(|&side| in_range("shape", side, 1, MAX_SIDE).map(drop))?;
        let mut block = match *block {
            [count] => vec![in_range("endpoints_per_switch", count, 1, MAX_RADIX)?],
            _ => one_for_each("endpoints_per_switch", block, shape.len(), "dimension")?,
        };
        block.truncate(block.iter().rposition(|&count| count > 1).map_or(0, |last| last + 1));
        let (switches, per_switch) = (product(shape), product(&block));
        check_size(per_switch, switches, switches.saturating_mul(per_switch))?;
        let divisors = |list: &[u32]| list.iter().map(|&it| Divisor::new(it.into())).collect();
        Ok(Self {
            sides: divisors(shape),
            block: divisors(&block),
            switches: switches as u32,
            endpoints_per_switch: per_switch as u32,
        })
    }

    /// The default of `endpoints_per_switch` and of `parallel_links`.
    pub(super) fn one() -> OneOrMany<u32> {
        OneOrMany(vec![1])
    }

    /// The length of each dimension.
    #[inline(always)]
    pub fn sides(&self) -> &[Divisor] {
        &self.sides
    }

    /// The length of one dimension.
    #[inline]
    pub fn side(&self, dimension: usize) -> u32 {
        self.sides[dimension].value() as u32
    }

    pub(crate) fn switches(&self) -> u32 {
        self.switches
    }

    /// Endpoints on each switch.
    pub fn endpoints_per_switch(&self) -> u32 {
        self.endpoints_per_switch
    }

    /// The dimensions in which two switches differ, lowest first.
    #[inline(always)]
    pub fn gaps(&self, mut from: u32, mut to: u32) -> impl Iterator<Item = Gap> + Clone {
        self.sides.iter().enumerate().filter_map(move |(dimension, side)| {
            let (here, there);
            (from, here) = side.split(from);
            (to, there) = side.split(to);
            (here != there).then_some(Gap { dimension, side: side.value() as u32, here, there })
        })
    }

    fn stride(&self, dimension: usize) -> u32 {
        (0..dimension).map(|lower| self.side(lower)).product()
    }

    pub(crate) fn coordinate(&self, switch: u32, dimension: usize) -> u32 {
        switch / self.stride(dimension) % self.side(dimension)
    }

    /// The switch that differs from `switch` only by being `there` in a dimension.
    pub(crate) fn moved(&self, switch: u32, dimension: usize, there: u32) -> u32 {
        let stride = self.stride(dimension);
        switch - self.coordinate(switch, dimension) * stride + there * stride
    }

    /// An endpoint's switch, and its number among that switch's endpoints.
    #[inline]
    pub(super) fn seat(&self, endpoint: u32) -> (u32, u32) {
        let (mut rest, mut switch, mut seat, mut strides) = (endpoint, 0, 0, (1, 1));
        for (block, side) in self.block.iter().zip(&self.sides) {
            let (within, coordinate);
            (rest, within) = block.split(rest);
            (rest, coordinate) = side.split(rest);
            switch += coordinate * strides.0;
            seat += within * strides.1;
            strides = (strides.0 * side.value() as u32, strides.1 * block.value() as u32);
        }
        (switch + rest * strides.0, seat)
    }

    /// The inverse of [`seat`](Self::seat).
    pub(super) fn endpoint(&self, mut switch: u32, mut seat: u32) -> u32 {
        let (mut endpoint, mut stride) = (0, 1);
        for (block, side) in self.block.iter().zip(&self.sides) {
            let (within, coordinate);
            (seat, within) = block.split(seat);
            (switch, coordinate) = side.split(switch);
            endpoint += (coordinate * block.value() as u32 + within) * stride;
            stride *= (block.value() * side.value()) as u32;
        }
        endpoint + switch * stride
    }

    /// The sum of an endpoint's seat and coordinates. Neighbours in any direction differ in it.
    #[inline]
    pub fn digit_sum(&self, endpoint: u32) -> u32 {
        let (switch, seat) = self.seat(endpoint);
        seat + self.gaps(0, switch).map(|gap| gap.there).sum::<u32>()
    }

    /// The last endpoint of a switch.
    pub(super) fn last_endpoint(&self, switch: u32) -> u32 {
        self.endpoint(switch, self.endpoints_per_switch - 1)
    }

    /// The endpoints of a switch, if there are several and their numbers are consecutive.
    pub(super) fn group_endpoints(&self) -> Option<u32> {
        (self.block.len() == 1).then_some(self.endpoints_per_switch)
    }

    /// Endpoints that spread along several dimensions are each a point of their own.
    pub(super) fn endpoint_grid(&self) -> Vec<u32> {
        let block = if self.block.len() > 1 { &self.block[..] } else { &[] };
        let along = |dimension| block.get(dimension).map_or(1, |it: &Divisor| it.value() as u32);
        (0..self.sides.len()).map(|dimension| self.side(dimension) * along(dimension)).collect()
    }

    /// Dimensions alternate between across and up, so further ones repeat the plane as a block.
    pub(super) fn position(&self, switch: u32) -> [f64; 2] {
        let (mut rest, mut position, mut step) = (switch, [0.0; 2], [1.0; 2]);
        for (dimension, side) in self.sides.iter().map(|side| side.value() as u32).enumerate() {
            position[dimension % 2] += f64::from(rest % side) * step[dimension % 2];
            step[dimension % 2] *= f64::from(side) + 0.5;
            rest /= side;
        }
        position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_of_endpoints_are_numbered_row_by_row_across_all_switches() {
        let lattice = Lattice::new(&[3, 2], &[2, 2]).unwrap();
        assert_eq!([0, 1, 2, 3].map(|seat| lattice.endpoint(4, seat)), [14, 15, 20, 21]);
        assert_eq!([14, 21].map(|endpoint| lattice.seat(endpoint)), [(4, 0), (4, 3)]);
        assert_eq!(Lattice::new(&[3, 2], &[4]).unwrap().seat(21), (5, 1));
    }
}
