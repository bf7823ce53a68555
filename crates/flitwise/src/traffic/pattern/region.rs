//! Random traffic to a part of a grid.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use super::{Built, Pattern, PatternModel, one_in};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// Every side is cut in half, and each rank sends to random ranks of its own part, itself included.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Quadrant {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// Whether it sends instead to the part that is across every cut.
    #[serde(default)]
    opposite: bool,
}

/// Each rank sends to its mirror image in some dimensions and among the ranks of its point, and
/// anywhere in the other dimensions.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RandomMirror {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// The dimensions that are mirrored. By default `[0]`.
    dimensions: Option<Vec<u32>>,
}

crate::register!(dyn PatternModel, "quadrant", Quadrant);
crate::register!(dyn PatternModel, "random_mirror", RandomMirror);

impl PatternModel for Quadrant {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        if let Some(side) = shape.sides.iter().find(|side| !side.is_multiple_of(2)) {
            let problem = format!("a side of {side} cannot be cut in half");
            return Err(ConfigError::new("shape", problem, "give a shape with even sides"));
        }
        Ok(Arc::new(Quadrants { shape, opposite: self.opposite }))
    }
}

impl PatternModel for RandomMirror {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        let mirrored = shape.dimensions(self.dimensions.as_deref().or(Some(&[0])))?;
        Ok(Arc::new(Mirror { shape, mirrored }))
    }
}

struct Quadrants {
    shape: Shape,
    opposite: bool,
}

impl Pattern for Quadrants {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        let point = self.shape.map(source, |_, at, side| {
            let is_upper = (at >= side / 2) != self.opposite;
            u32::from(is_upper) * side / 2 + random.random_range(0..side / 2)
        });
        self.shape.reseat(point, random.random_range(0..self.shape.seats))
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let along = self.shape.pairs(source, destination).map(|(from, to, side)| {
            one_in(side / 2, ((from >= side / 2) != (to >= side / 2)) == self.opposite)
        });
        Some(along.product::<f64>() / f64::from(self.shape.seats))
    }
}

struct Mirror {
    shape: Shape,
    mirrored: Vec<usize>,
}

impl Pattern for Mirror {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        let Self { shape, mirrored } = self;
        let point = shape.map(source, |dimension, at, side| match mirrored.contains(&dimension) {
            true => side - 1 - at,
            false => random.random_range(0..side),
        });
        shape.reseat(point, shape.seats - 1 - source % shape.seats)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let Self { shape, mirrored } = self;
        let pairs = shape.pairs(source, destination).enumerate();
        let along =
            pairs.map(|(dimension, (from, to, side))| match mirrored.contains(&dimension) {
                true => f64::from(from + to == side - 1),
                false => one_in(side, true),
            });
        let is_seat = source % shape.seats + destination % shape.seats == shape.seats - 1;
        Some(along.product::<f64>() * f64::from(is_seat))
    }
}
