//! Traffic between adjacent points of a grid.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use super::{Built, Pattern, PatternModel, moved, one_in};
use crate::machine::Machine;

/// Each message goes one step up or down one ring, at random.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// The dimensions to choose from. By default all.
    dimensions: Option<Vec<u32>>,
    /// Whether it goes to any rank of that point, and not just to the sender's counterpart.
    #[serde(default)]
    any_rank: bool,
}

crate::register!(dyn PatternModel, "random_neighbor", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        let dimensions = shape.dimensions(self.dimensions.as_deref())?;
        Ok(Arc::new(RandomNeighbor { shape, dimensions, any_rank: self.any_rank }))
    }
}

struct RandomNeighbor {
    shape: Shape,
    dimensions: Vec<usize>,
    any_rank: bool,
}

impl RandomNeighbor {
    /// Each dimension has two `ways`: up and down.
    fn ways(&self) -> u32 {
        2 * self.dimensions.len() as u32
    }

    fn counterpart(&self, source: u32, way: u32) -> u32 {
        let (along, step) = (self.dimensions[way as usize / 2], [1, -1][way as usize % 2]);
        let to = |dimension, at, side| if dimension == along { moved(at, step, side) } else { at };
        self.shape.map(source, to)
    }
}

impl Pattern for RandomNeighbor {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        let counterpart = self.counterpart(source, random.random_range(0..self.ways()));
        match self.any_rank {
            true => self.shape.reseat(counterpart, random.random_range(0..self.shape.seats)),
            false => counterpart,
        }
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let seats = if self.any_rank { self.shape.seats } else { 1 };
        let leads_there = |way| self.counterpart(source, way) / seats == destination / seats;
        Some((0..self.ways()).map(|way| one_in(self.ways() * seats, leads_there(way))).sum())
    }
}
