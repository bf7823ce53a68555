//! Uniform random traffic.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Pattern, PatternModel};
use crate::config::ConfigError;
use crate::job::Machine;

/// Every other rank is equally likely.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Whether a rank also sends to itself, through its switch.
    include_self: bool,
}

crate::register!(dyn PatternModel, "uniform", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Arc<dyn Pattern>, ConfigError> {
        if machine.nodes == 1 && !self.include_self {
            let fix = "enlarge the network or the placement, or set include_self = true";
            return Err(ConfigError::new("", "the only node has nobody to send to", fix));
        }
        Ok(Arc::new(Uniform { ranks: machine.nodes, include_self: self.include_self }))
    }
}

struct Uniform {
    ranks: u32,
    include_self: bool,
}

impl Pattern for Uniform {
    fn destination(&self, source: u32, random: &mut Stream) -> u32 {
        if self.include_self {
            return random.random_range(0..self.ranks);
        }
        other_rank(source, self.ranks, random)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let choices = f64::from(self.ranks - u32::from(!self.include_self));
        Some(f64::from(self.include_self || source != destination) / choices)
    }
}

/// Any of `ranks` but the `source`.
#[inline]
pub(super) fn other_rank(source: u32, ranks: u32, random: &mut Stream) -> u32 {
    let other = random.random_range(0..ranks - 1);
    other + u32::from(other >= source)
}
