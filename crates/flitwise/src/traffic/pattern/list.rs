//! Destinations given as data.

use std::sync::Arc;

use flitwise_engine::Stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Pattern, PatternModel, one_per_rank};
use crate::machine::{Machine, Role};
use crate::settings::{ConfigError, OneOrMany, in_range};
use crate::traffic::Weights;

/// The destination of each rank, as a list.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// By rank: its destination, or a list of equally likely ones. With an empty list it is silent.
    destinations: Vec<OneOrMany<u32>>,
}

crate::register!(dyn PatternModel, "list", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        one_per_rank("destinations", self.destinations.len(), machine.nodes)?;
        let mut listed = Listed::silent(machine.nodes);
        for (source, OneOrMany(ranks)) in (0..).zip(&self.destinations) {
            for &rank in ranks {
                in_range("", rank, 0, machine.nodes - 1)
                    .map_err(|error| error.within(&format!("destinations[{source}]")))?;
            }
            listed.set(source, ranks.iter().map(|&rank| (rank, 1.0)))?;
        }
        listed.into_pattern("destinations")
    }
}

/// Each source's destinations in rising order, with their chances.
pub(crate) struct Listed {
    rows: Vec<Option<(Vec<u32>, Weights)>>,
    receives: Vec<bool>,
}

impl Listed {
    pub(crate) fn silent(ranks: u32) -> Self {
        Self { rows: vec![None; ranks as usize], receives: vec![false; ranks as usize] }
    }

    /// Gives a `source` its destinations, each with a weight.
    pub(crate) fn set(
        &mut self,
        source: u32,
        row: impl IntoIterator<Item = (u32, f64)>,
    ) -> Result<(), ConfigError> {
        let mut row: Vec<_> = row.into_iter().filter(|entry| entry.1 != 0.0).collect();
        row.sort_by_key(|entry| entry.0);
        let (ranks, weights): (Vec<_>, Vec<_>) = row.into_iter().unzip();
        if !ranks.is_empty() {
            let weights = Weights::of(Some(&weights), ranks.len())?;
            ranks.iter().for_each(|&rank| self.receives[rank as usize] = true);
            self.rows[source as usize] = Some((ranks, weights));
        }
        Ok(())
    }

    /// `key` is the setting that it came from.
    pub(super) fn into_pattern(self, key: &str) -> Built {
        if !self.receives.contains(&true) {
            return Err(ConfigError::new(key, "no rank sends", "give some rank a destination"));
        }
        Ok(Arc::new(self))
    }
}

impl Pattern for Listed {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        let (ranks, weights) = self.rows[source as usize].as_ref().expect("the source sends");
        ranks[weights.draw(random)]
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let (ranks, weights) = self.rows[source as usize].as_ref()?;
        let below = |limit| ranks.partition_point(|&rank| rank < limit);
        Some(weights.share(below(destination)..below(destination + 1)))
    }

    fn role(&self, rank: u32) -> Role {
        Role { sends: self.rows[rank as usize].is_some(), receives: self.receives[rank as usize] }
    }
}
