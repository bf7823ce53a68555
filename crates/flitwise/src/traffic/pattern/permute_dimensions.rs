//! A point's coordinates in another order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use super::{Built, PatternModel, fixed};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// Each rank sends to the point that has its own coordinates in another order.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The sides of the grid that the ranks fill. By default that of the topology, or else a ring.
    shape: Option<Vec<u32>>,
    /// For each dimension, the one that it takes its coordinate from: `[1, 0, 2]` swaps two, and
    /// `[1, 2, 0]` rotates three. By default they are reversed.
    dimensions: Option<Vec<u32>>,
    /// Whether each coordinate is also counted from the far end.
    #[serde(default)]
    mirror: bool,
}

crate::register!(dyn PatternModel, "permute_dimensions", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        let shape = Shape::new(self.shape.as_deref(), machine)?;
        let (mut order, sides) = (shape.dimensions(self.dimensions.as_deref())?, &shape.sides);
        if sides.len() == 1 {
            let fix = "give a shape of two or more dimensions";
            return Err(ConfigError::new("shape", "a ring has nothing to permute", fix));
        }
        if self.dimensions.is_none() {
            order.reverse();
        }
        if !order.iter().map(|&from| &sides[from]).eq(sides) {
            let problem = format!("the order {order:?} does not map a grid of {sides:?} to itself");
            let fix = "name every dimension, and exchange only those of equal length";
            return Err(ConfigError::new("dimensions", problem, fix));
        }
        fixed(machine, |rank| {
            let own: Vec<_> = shape.coordinates(rank).collect();
            shape.map(rank, |dimension, _, side| match own[order[dimension]] {
                at if self.mirror => side - 1 - at,
                at => at,
            })
        })
    }
}
