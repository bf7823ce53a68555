//! The same steps for every rank, round the rings of a grid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use super::{Built, PatternModel, fixed, moved};
use crate::machine::Machine;

/// Each rank sends just short of half way round each ring, so that all go the same way.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Tornado {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// The dimensions to move in. By default all.
    dimensions: Option<Vec<u32>>,
}

/// Each rank sends to the next point of each ring, and the last to the first.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Neighbor {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// The dimensions to move in. By default all.
    dimensions: Option<Vec<u32>>,
    /// The steps up each of them, or if negative down. By default 1.
    by: Option<i64>,
}

crate::register!(dyn PatternModel, "tornado", Tornado);
crate::register!(dyn PatternModel, "neighbor", Neighbor);

impl PatternModel for Tornado {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        shift(machine, &shape, self.dimensions.as_deref(), |side| i64::from(side - 1) / 2)
    }
}

impl PatternModel for Neighbor {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        shift(machine, &shape, self.dimensions.as_deref(), |_| self.by.unwrap_or(1))
    }
}

fn shift(
    machine: &Machine,
    shape: &Shape,
    dimensions: Option<&[u32]>,
    steps: impl Fn(u32) -> i64,
) -> Built {
    let chosen = shape.dimensions(dimensions)?;
    let to = |dimension, at, side| match chosen.contains(&dimension) {
        true => moved(at, steps(side), side),
        false => at,
    };
    fixed(machine, |rank| shape.map(rank, to))
}
