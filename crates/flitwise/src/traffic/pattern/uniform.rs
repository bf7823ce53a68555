//! Uniform random traffic.

use std::collections::BTreeSet;
use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Pattern, PatternModel, one_in};
use crate::machine::{Machine, Role};
use crate::settings::{ConfigError, OneOrMany, distinct_below};

/// Every other rank is equally likely.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Whether a rank also sends to itself, through its switch.
    include_self: bool,
    /// Ranks that get nothing, though they send. By default none.
    exclude: Option<OneOrMany<u32>>,
}

crate::register!(dyn PatternModel, "uniform", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        if machine.nodes == 1 && !self.include_self {
            let fix = "enlarge the network or the placement, or set include_self = true";
            return Err(ConfigError::new("", "the only node has nobody to send to", fix));
        }
        let Some(OneOrMany(excluded)) = self.exclude.as_ref().filter(|it| !it.0.is_empty()) else {
            return Ok(Arc::new(Uniform { ranks: machine.nodes, include_self: self.include_self }));
        };
        distinct_below("rank", excluded, machine.nodes).map_err(|error| error.within("exclude"))?;
        let excluded = BTreeSet::from_iter(excluded);
        let receivers: Vec<_> = (0..machine.nodes).filter(|it| !excluded.contains(it)).collect();
        if receivers.len() <= usize::from(!self.include_self) {
            let problem = "some rank has nobody left to send to";
            return Err(ConfigError::new("exclude", problem, "exclude fewer"));
        }
        Ok(Arc::new(Among { receivers, include_self: self.include_self }))
    }
}

struct Uniform {
    ranks: u32,
    include_self: bool,
}

impl Pattern for Uniform {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        if self.include_self {
            return random.random_range(0..self.ranks);
        }
        other_rank(source, self.ranks, random)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let choices = self.ranks - u32::from(!self.include_self);
        Some(one_in(choices, self.include_self || source != destination))
    }
}

struct Among {
    /// In rising order.
    receivers: Vec<u32>,
    include_self: bool,
}

impl Among {
    fn place(&self, rank: u32) -> Option<u32> {
        self.receivers.binary_search(&rank).ok().map(|place| place as u32)
    }

    /// The place among the receivers that a `source` leaves out.
    fn skipped(&self, source: u32) -> Option<u32> {
        self.place(source).filter(|_| !self.include_self)
    }
}

impl Pattern for Among {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        let count = self.receivers.len() as u32;
        let place = match self.skipped(source) {
            Some(own) => other_rank(own, count, random),
            None => random.random_range(0..count),
        };
        self.receivers[place as usize]
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let (skipped, place) = (self.skipped(source), self.place(destination));
        let choices = self.receivers.len() as u32 - u32::from(skipped.is_some());
        Some(one_in(choices, place.is_some() && place != skipped))
    }

    fn role(&self, rank: u32) -> Role {
        Role { sends: true, receives: self.place(rank).is_some() }
    }
}

/// Any of `ranks` but the `source`.
#[inline]
pub(super) fn other_rank(source: u32, ranks: u32, random: &mut Stream) -> u32 {
    let other = random.random_range(0..ranks - 1);
    other + u32::from(other >= source)
}
