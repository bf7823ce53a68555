//! Requesters take turns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arbiter, ArbiterModel, Contender};
use crate::settings::ConfigError;

/// The first requester after the last winner wins.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RoundRobin {}

crate::register!(dyn ArbiterModel, "round_robin", RoundRobin);

impl ArbiterModel for RoundRobin {
    fn build(&self) -> Result<Box<dyn Arbiter>, ConfigError> {
        Ok(Box::new(*self))
    }
}

impl Arbiter for RoundRobin {
    fn key(&self, _: &Contender) -> u64 {
        0
    }
}

/// The order of a round-robin arbiter: requesters from the pointer upwards, then those below it.
#[inline(always)]
pub fn round_robin_rank(requester: usize, pointer: u16) -> u32 {
    (requester as u16).wrapping_sub(pointer).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::{MAX_RADIX, MAX_VCS};

    #[test]
    fn ranks_start_at_the_pointer_and_wrap_once_on_the_widest_switch() {
        let count = (MAX_RADIX * MAX_VCS) as usize;
        for pointer in [0, 1, count / 2, count - 1, count] {
            let in_turn = (pointer..count).chain(0..pointer);
            let ranks = in_turn.map(|requester| round_robin_rank(requester, pointer as u16));
            assert!(ranks.is_sorted_by(|a, b| a < b), "from {pointer}");
        }
    }
}
