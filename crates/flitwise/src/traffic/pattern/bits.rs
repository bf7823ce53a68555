//! Permutations of the bits of a rank's number.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, PatternModel, fixed, moved};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// Each rank sends to the one as far from the last as it is from the first. With a power of two
/// of ranks, that inverts every bit.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Complement {}

/// The bits of a rank's number in reverse order. The ranks must be a power of two.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reverse {}

/// The bits of a rank's number, rotated. The ranks must be a power of two.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rotate {
    /// Places to the left, or if negative to the right. By default 1, the perfect shuffle.
    by: Option<i64>,
}

crate::register!(dyn PatternModel, "bit_complement", Complement);
crate::register!(dyn PatternModel, "bit_reverse", Reverse);
crate::register!(dyn PatternModel, "bit_rotate", Rotate);

impl PatternModel for Complement {
    fn build(&self, machine: &Machine) -> Built {
        fixed(machine, |rank| machine.nodes - 1 - rank)
    }
}

impl PatternModel for Reverse {
    fn build(&self, machine: &Machine) -> Built {
        move_bits(machine, |bit, bits| bits - 1 - bit)
    }
}

impl PatternModel for Rotate {
    fn build(&self, machine: &Machine) -> Built {
        move_bits(machine, |bit, bits| moved(bit, self.by.unwrap_or(1), bits))
    }
}

/// `place` says where a bit goes, and among how many.
fn move_bits(machine: &Machine, place: impl Fn(u32, u32) -> u32) -> Built {
    let (ranks, bits) = (machine.nodes, machine.nodes.ilog2());
    if !ranks.is_power_of_two() {
        let problem = format!("this pattern needs a power of two of ranks, and there are {ranks}");
        let fix = format!("give the job placement = {{ ranks = {} }}", 1u32 << bits);
        return Err(ConfigError::new("", problem, fix));
    }
    fixed(machine, |rank| (0..bits).map(|bit| (rank >> bit & 1) << place(bit, bits)).sum())
}
