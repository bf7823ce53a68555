//! The dragonfly's adversarial traffic.

use std::ops::Range;
use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Pattern, PatternModel, one_in};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// Each rank sends to random ranks of the next group, and the last group to the first.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn PatternModel, "next_group", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        match machine.group_nodes {
            Some(group) if group < machine.nodes => {
                Ok(Arc::new(NextGroup { ranks: machine.nodes, group }))
            }
            _ => Err(ConfigError::new(
                "",
                "the job's ranks do not fill two or more groups of whole nodes, in turn and alike",
                "use a dragonfly and a linear placement from the start of a group, or the pattern \"uniform\"",
            )),
        }
    }
}

struct NextGroup {
    ranks: u32,
    group: u32,
}

impl NextGroup {
    fn after(&self, source: u32) -> Range<u32> {
        let next = (source / self.group + 1) * self.group;
        let first = if next < self.ranks { next } else { 0 };
        first..(first + self.group).min(self.ranks)
    }
}

impl Pattern for NextGroup {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        random.random_range(self.after(source))
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let ranks = self.after(source);
        Some(one_in(ranks.end - ranks.start, ranks.contains(&destination)))
    }
}
