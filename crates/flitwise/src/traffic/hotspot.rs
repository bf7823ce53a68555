//! Traffic that favours a few ranks.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniform::other_rank;
use super::{Pattern, PatternModel};
use crate::config::{ConfigError, OneOrMany, distinct_below, in_range};
use crate::job::{Machine, Role};

/// A share of the messages goes to a few ranks, and the rest is uniform.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The ranks that are favoured, all equally. They send uniform traffic, or none if `share` is 1.
    targets: OneOrMany<u32>,
    /// The part of each other rank's messages that is aimed at the targets. They also get their
    /// part of the uniform rest.
    #[serde(default = "default_share")]
    share: f64,
}

fn default_share() -> f64 {
    1.0
}

crate::register!(dyn PatternModel, "hotspot", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Arc<dyn Pattern>, ConfigError> {
        let (ranks, mut targets) = (machine.nodes, self.targets.0.clone());
        distinct_below("rank", &targets, ranks).map_err(|error| error.within("targets"))?;
        if targets.len() == ranks as usize {
            let fix = "leave some ranks to send to them, or use the pattern \"uniform\"";
            return Err(ConfigError::new("targets", "every rank is a target", fix));
        }
        targets.sort_unstable();
        Ok(Arc::new(Hotspot { ranks, targets, share: in_range("share", self.share, 0.0, 1.0)? }))
    }
}

struct Hotspot {
    ranks: u32,
    /// In rising order.
    targets: Vec<u32>,
    share: f64,
}

impl Hotspot {
    fn is_target(&self, rank: u32) -> bool {
        self.targets.binary_search(&rank).is_ok()
    }
}

impl Pattern for Hotspot {
    fn destination(&self, source: u32, random: &mut Stream) -> u32 {
        if !self.is_target(source) && random.random_bool(self.share) {
            return self.targets[random.random_range(0..self.targets.len())];
        }
        other_rank(source, self.ranks, random)
    }

    fn role(&self, rank: u32) -> Role {
        let (is_target, has_rest) = (self.is_target(rank), self.share < 1.0);
        Role { sends: has_rest || !is_target, receives: has_rest || is_target }
    }
}
