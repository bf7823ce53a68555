//! Traffic that favours a few ranks.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniform::other_rank;
use super::{Built, Pattern, PatternModel, one_in};
use crate::machine::{Machine, Role};
use crate::settings::{ConfigError, OneOrMany, distinct_below, in_range};
use crate::traffic::Weights;

/// A share of the messages goes to a few ranks, and the rest is uniform.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The ranks that are favoured. They send uniform traffic, or none if `share` is 1.
    targets: OneOrMany<u32>,
    /// How much each target is favoured. By default all equally.
    weights: Option<Vec<f64>>,
    /// The part of each other rank's messages that is aimed at the targets. They also get their
    /// part of the uniform rest.
    #[serde(default = "default_share")]
    share: f64,
    /// Whether the targets send as the other ranks do, and so to themselves too.
    #[serde(default)]
    include_self: bool,
}

fn default_share() -> f64 {
    1.0
}

crate::register!(dyn PatternModel, "hotspot", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        let (ranks, mut targets) = (machine.nodes, self.targets.0.clone());
        distinct_below("rank", &targets, ranks).map_err(|error| error.within("targets"))?;
        if targets.len() == ranks as usize && (!self.include_self || ranks == 1) {
            let fix = "leave some ranks to send to them, or use the pattern \"uniform\"";
            return Err(ConfigError::new("targets", "every rank is a target", fix));
        }
        let weigh = |weights| Weights::of(Some(weights), targets.len());
        let weights = self.weights.as_deref().map(weigh).transpose()?;
        let mut bystanders = if self.include_self { Vec::new() } else { targets.clone() };
        bystanders.sort_unstable();
        if weights.is_none() {
            targets.sort_unstable();
        }
        let mut favour = vec![0.0; ranks as usize];
        let chances = Weights::of(self.weights.as_deref(), targets.len())?;
        targets.iter().zip(chances.shares()).for_each(|(&rank, it)| favour[rank as usize] = it);
        let share = in_range("share", self.share, 0.0, 1.0)?;
        Ok(Arc::new(Hotspot { ranks, targets, weights, favour, bystanders, share }))
    }
}

struct Hotspot {
    ranks: u32,
    targets: Vec<u32>,
    weights: Option<Weights>,
    /// By rank, its part of what is aimed at the targets.
    favour: Vec<f64>,
    /// The ranks that do not aim at the targets, in rising order.
    bystanders: Vec<u32>,
    share: f64,
}

impl Hotspot {
    fn aims(&self, rank: u32) -> bool {
        self.bystanders.binary_search(&rank).is_err()
    }
}

impl Pattern for Hotspot {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        if self.aims(source) && random.random_bool(self.share) {
            return self.targets[match &self.weights {
                Some(weights) => weights.draw(random),
                None => random.random_range(0..self.targets.len()),
            }];
        }
        other_rank(source, self.ranks, random)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let aimed = if self.aims(source) { self.share } else { 0.0 };
        let rest = one_in(self.ranks - 1, source != destination);
        Some(aimed * self.favour[destination as usize] + (1.0 - aimed) * rest)
    }

    fn role(&self, rank: u32) -> Role {
        let has_rest = self.share < 1.0;
        Role {
            sends: has_rest || self.aims(rank),
            receives: has_rest || self.favour[rank as usize] > 0.0,
        }
    }
}
