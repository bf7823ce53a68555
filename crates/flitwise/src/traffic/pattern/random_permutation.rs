//! One permutation, drawn at random.

use flitwise_engine::Seed;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, PatternModel, fixed};
use crate::machine::Machine;

/// Each rank sends to one and receives from one, which by chance may be itself.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A seed for the permutation alone, in place of the job's.
    seed: Option<u64>,
}

crate::register!(dyn PatternModel, "random_permutation", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        let mut ranks = Vec::from_iter(0..machine.nodes);
        ranks.shuffle(&mut self.seed.map_or(machine.seed.named("pattern"), Seed).stream());
        fixed(machine, |rank| ranks[rank as usize])
    }
}
