//! Ranks in the order of the nodes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PlacementModel;
use crate::machine::Machine;
use crate::settings::{ConfigError, in_range};

/// Nodes in rising order, at equal steps.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The node of rank 0. Avoided nodes are not counted.
    first: u32,
    /// The step from one rank's node to the next. Avoided nodes are not counted.
    stride: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { first: 0, stride: 1 }
    }
}

crate::register!(dyn PlacementModel, "linear", Settings);

impl PlacementModel for Settings {
    fn order(&self, free: Vec<u32>, machine: &Machine) -> Result<Vec<u32>, ConfigError> {
        let first = in_range("first", self.first as usize, 0, free.len() - 1)?;
        let stride = in_range("stride", self.stride, 1, machine.nodes)?;
        Ok(free.into_iter().skip(first).step_by(stride as usize).collect())
    }
}
