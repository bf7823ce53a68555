//! Ranks spread evenly among the nodes of other jobs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PlacementModel;
use crate::machine::Machine;
use crate::settings::{ConfigError, in_range};

/// A share of the nodes, spread evenly from the first on. A job that avoids this one gets those
/// in between.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The part of the nodes that it takes. Avoided nodes are not counted.
    share: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { share: 0.5 }
    }
}

crate::register!(dyn PlacementModel, "interleaved", Settings);

impl PlacementModel for Settings {
    fn order(&self, free: Vec<u32>, _: &Machine) -> Result<Vec<u32>, ConfigError> {
        let share = in_range("share", self.share, 1e-9, 1.0)?;
        let count = ((free.len() as f64 * share).round() as usize).max(1);
        Ok((0..count).map(|nth| free[nth * free.len() / count]).collect())
    }
}
