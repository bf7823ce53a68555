//! Traffic that depends only on the difference between two ranks' numbers.

use std::sync::Arc;

use flitwise_engine::Stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Pattern, PatternModel, moved};
use crate::machine::Machine;
use crate::settings::{ConfigError, OneOrMany};
use crate::traffic::Weights;

/// Each rank sends to the one a given number further on, counting round from the last to the first.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// That number, or several to draw from. With 0 a rank sends to itself.
    by: OneOrMany<i64>,
    /// How likely each of them is. By default all equally.
    weights: Option<Vec<f64>>,
}

crate::register!(dyn PatternModel, "offset", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        let offsets = self.by.0.clone();
        if offsets.is_empty() {
            return Err(ConfigError::new("by", "this names no offset", "list one or more"));
        }
        let weights = Weights::of(self.weights.as_deref(), offsets.len())?;
        let mut shares = vec![0.0; machine.nodes as usize];
        for (&by, share) in offsets.iter().zip(weights.shares()) {
            shares[moved(0, by, machine.nodes) as usize] += share;
        }
        Ok(Arc::new(Offset { ranks: machine.nodes, offsets, weights, shares }))
    }
}

struct Offset {
    ranks: u32,
    offsets: Vec<i64>,
    weights: Weights,
    /// Of rank 0's messages, by destination.
    shares: Vec<f64>,
}

impl Pattern for Offset {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        moved(source, self.offsets[self.weights.draw(random)], self.ranks)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        Some(self.shares[moved(destination, -i64::from(source), self.ranks) as usize])
    }
}
