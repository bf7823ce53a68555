//! Permutations in which two sets of ranks cross a grid's middle in different ways.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use super::{Built, PatternModel, fixed};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// One set of ranks sends to its mirror image, and the other half a side away, in every dimension.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BisectionStress {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// What tells the two sets apart.
    #[serde(default)]
    sets: Sets,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sets {
    /// Even and odd ranks of each point.
    #[default]
    Parity,
    /// The first and the second half of the ranks.
    Halves,
    /// Quadrants, like the squares of a chessboard.
    Quadrants,
}

/// Even ranks send half a side away in one dimension, and odd ranks in another.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SwapHalves {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// Those two dimensions. By default `[0, 1]`.
    dimensions: Option<Vec<u32>>,
}

crate::register!(dyn PatternModel, "bisection_stress", BisectionStress);
crate::register!(dyn PatternModel, "swap_halves", SwapHalves);

impl PatternModel for BisectionStress {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        let is_mirrored = |rank: u32| match self.sets {
            Sets::Parity => (rank % shape.seats).is_multiple_of(2),
            Sets::Halves => rank < machine.nodes / 2,
            Sets::Quadrants => {
                let points = shape.coordinates(rank).zip(&shape.sides);
                points.filter(|&(at, side)| at >= side / 2).count().is_multiple_of(2)
            }
        };
        fixed(machine, |rank| match is_mirrored(rank) {
            true => shape.map(rank, |_, at, side| side - 1 - at),
            false => shape.map(rank, |_, at, side| in_other_half(at, side)),
        })
    }
}

impl PatternModel for SwapHalves {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        let chosen = shape.dimensions(self.dimensions.as_deref().or(Some(&[0, 1])))?;
        if chosen.len() != 2 {
            let problem = format!("this names {} dimensions", chosen.len());
            return Err(ConfigError::new("dimensions", problem, "name two"));
        }
        fixed(machine, |rank| {
            shape.map(rank, |dimension, at, side| match dimension == chosen[rank as usize % 2] {
                true => in_other_half(at, side),
                false => at,
            })
        })
    }
}

/// The middle of an odd side stays where it is.
fn in_other_half(at: u32, side: u32) -> u32 {
    match at.checked_sub(side.div_ceil(2)) {
        Some(lower) => lower,
        None if at < side / 2 => at + side.div_ceil(2),
        None => at,
    }
}
