//! The chance of every pair, given as data.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Listed, PatternModel, one_per_rank};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// Each rank draws its destinations by a row of weights.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Rows send to columns. Every row offers the job's whole load, or nothing if it is all zero.
    weights: Vec<Vec<f64>>,
}

crate::register!(dyn PatternModel, "matrix", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        one_per_rank("weights", self.weights.len(), machine.nodes)?;
        let mut listed = Listed::silent(machine.nodes);
        for (source, row) in (0..).zip(&self.weights) {
            one_per_rank("", row.len(), machine.nodes)
                .and_then(|()| listed.set(source, (0..).zip(row.iter().copied())))
                .map_err(|error| ConfigError { key: format!("weights[{source}]"), ..error })?;
        }
        listed.into_pattern("weights")
    }
}
