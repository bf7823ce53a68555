//! Ranks scattered over the machine.

use flitwise_engine::Seed;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PlacementModel;
use crate::machine::Machine;
use crate::settings::ConfigError;

/// Nodes drawn at random, in random order.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A seed for this placement alone, in place of the config's.
    seed: Option<u64>,
}

crate::register!(dyn PlacementModel, "random", Settings);

impl PlacementModel for Settings {
    fn order(&self, mut free: Vec<u32>, machine: &Machine) -> Result<Vec<u32>, ConfigError> {
        free.shuffle(&mut self.seed.map_or(machine.seed, Seed).stream());
        Ok(free)
    }
}
