//! Ranks as a square matrix, row by row.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Pattern, PatternModel, fixed, one_in};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// The ranks form a square, in which row and column change places. With a power of four of ranks,
/// that swaps the halves of their bits.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Transpose {}

/// The ranks form a square, and each sends to any rank of the column with its row's number.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RowToColumn {}

crate::register!(dyn PatternModel, "transpose", Transpose);
crate::register!(dyn PatternModel, "row_to_column", RowToColumn);

impl PatternModel for Transpose {
    fn build(&self, machine: &Machine) -> Built {
        let Square { side } = Square::new(machine.nodes)?;
        fixed(machine, |rank| rank % side * side + rank / side)
    }
}

impl PatternModel for RowToColumn {
    fn build(&self, machine: &Machine) -> Built {
        Ok(Arc::new(Square::new(machine.nodes)?))
    }
}

struct Square {
    side: u32,
}

impl Square {
    fn new(ranks: u32) -> Result<Self, ConfigError> {
        let side = ranks.isqrt();
        if side * side == ranks {
            return Ok(Self { side });
        }
        let problem = format!("this pattern needs a square number of ranks, and there are {ranks}");
        let fix = format!("give the job placement = {{ ranks = {} }}", side * side);
        Err(ConfigError::new("", problem, fix))
    }
}

impl Pattern for Square {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        random.random_range(0..self.side) * self.side + source / self.side
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        Some(one_in(self.side, destination % self.side == source / self.side))
    }
}
