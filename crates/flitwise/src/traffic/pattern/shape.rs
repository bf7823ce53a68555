//! Ranks as the points of a grid.

use crate::machine::Machine;
use crate::settings::{ConfigError, distinct_below};

/// Consecutive ranks share a point, each in a *seat* of its own. The first dimension varies fastest.
pub(super) struct Shape {
    pub(super) sides: Vec<u32>,
    pub(super) seats: u32,
}

impl Shape {
    /// From the setting `shape`.
    pub(super) fn new(given: Option<&[u32]>, machine: &Machine) -> Result<Self, ConfigError> {
        let ranks = machine.nodes;
        let sides = given.or(machine.shape.as_deref()).map_or_else(|| vec![ranks], Vec::from);
        match sides.iter().try_fold(1u32, |points, &side| points.checked_mul(side)) {
            Some(points) if !sides.is_empty() && ranks.is_multiple_of(points) => {
                Ok(Self { sides, seats: ranks / points })
            }
            _ => Err(ConfigError::new(
                "shape",
                format!("{ranks} ranks do not fill a grid of {sides:?} evenly"),
                format!("give sides whose product divides {ranks}"),
            )),
        }
    }

    /// The setting `dimensions`, which by default names all.
    pub(super) fn dimensions(&self, given: Option<&[u32]>) -> Result<Vec<usize>, ConfigError> {
        let count = self.sides.len() as u32;
        let chosen = given.map_or_else(|| (0..count).collect(), Vec::from);
        distinct_below("dimension", &chosen, count).map_err(|error| error.within("dimensions"))?;
        Ok(chosen.into_iter().map(|dimension| dimension as usize).collect())
    }

    pub(super) fn coordinates(&self, rank: u32) -> impl Iterator<Item = u32> {
        self.sides.iter().scan(rank / self.seats, |rest, side| {
            Some(std::mem::replace(rest, *rest / side) % side)
        })
    }

    /// For each dimension: the coordinates of two ranks, and its side.
    pub(super) fn pairs(&self, from: u32, to: u32) -> impl Iterator<Item = (u32, u32, u32)> {
        let both = self.coordinates(from).zip(self.coordinates(to));
        both.zip(&self.sides).map(|((from, to), &side)| (from, to, side))
    }

    /// The rank in the same seat at another point. `to` gets each dimension, the rank's coordinate
    /// in it and its side.
    pub(super) fn map(&self, rank: u32, mut to: impl FnMut(usize, u32, u32) -> u32) -> u32 {
        let (mut result, mut stride) = (rank % self.seats, self.seats);
        for (dimension, (at, &side)) in self.coordinates(rank).zip(&self.sides).enumerate() {
            result += stride * to(dimension, at, side);
            stride *= side;
        }
        result
    }

    /// The rank in a `seat` of the same point.
    pub(super) fn reseat(&self, rank: u32, seat: u32) -> u32 {
        rank - rank % self.seats + seat
    }
}
