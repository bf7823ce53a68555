//! Many ranks that send to one.

use std::sync::Arc;

use flitwise_engine::Stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Pattern, PatternModel};
use crate::machine::{Machine, Role};
use crate::settings::{ConfigError, in_range};

/// Ranks form consecutive sets, in each of which all send to the first. That one only receives.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The senders in each set; the last set may have fewer. By default all send to rank 0.
    senders: Option<u32>,
}

crate::register!(dyn PatternModel, "incast", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        let (ranks, others) = (machine.nodes, machine.nodes - 1);
        if others == 0 {
            let fix = "give the job two or more nodes";
            return Err(ConfigError::new("", "the only rank has nobody to receive from", fix));
        }
        let senders = in_range("senders", self.senders.unwrap_or(others), 1, others)?;
        Ok(Arc::new(Incast { ranks, set: senders + 1 }))
    }
}

struct Incast {
    ranks: u32,
    set: u32,
}

impl Pattern for Incast {
    fn destination(&self, source: u32, _: u64, _: &mut Stream) -> u32 {
        source - source % self.set
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        Some((destination == source - source % self.set).into())
    }

    fn role(&self, rank: u32) -> Role {
        let is_first = rank.is_multiple_of(self.set);
        Role { sends: !is_first, receives: is_first && rank + 1 < self.ranks }
    }
}
