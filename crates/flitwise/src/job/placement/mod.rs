//! Placements: the node on which each rank of a job runs.

mod by_group;
mod interleaved;
mod linear;
mod random;

use std::iter::repeat_n;

use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use super::Machine;
use crate::job::{Placement, PlacementSettings};
use crate::settings::{ConfigError, Family, distinct_below, in_range, settings_of};

const MAX_RANKS: u32 = 1 << 24;

/// The settings of a kind of placement.
pub trait PlacementModel: Send + Sync {
    /// Some or all of the `free` nodes, which come in rising order, in the order in which ranks
    /// take them. `machine` is the whole of it.
    fn order(&self, free: Vec<u32>, machine: &Machine) -> Result<Vec<u32>, ConfigError>;
}

impl Family for dyn PlacementModel {
    const NAME: &'static str = "placement";

    fn common_settings() -> Map<String, Value> {
        settings_of::<PlacementSettings>()
    }
}

impl Placement {
    /// The names of the jobs whose nodes it leaves out.
    pub(super) fn avoided(&self) -> &[String] {
        match self {
            Self::Rule(rule) => rule.common.avoid.as_ref().map_or(&[], |names| &names.0),
            Self::Nodes(_) => &[],
        }
    }

    /// The node of each rank. `free` are those that no avoided job uses.
    pub(super) fn nodes(&self, free: Vec<u32>, machine: &Machine) -> Result<Vec<u32>, ConfigError> {
        let nodes = match self {
            Self::Nodes(nodes) => nodes.clone(),
            Self::Rule(_) if free.is_empty() => {
                let fix = "give those jobs a placement with fewer ranks";
                return Err(ConfigError::new("avoid", "the avoided jobs use every node", fix));
            }
            Self::Rule(rule) => {
                let seed = machine.seed.named("placement");
                let nodes = rule.model.order(free, &Machine { seed, ..machine.clone() })?;
                let most = MAX_RANKS / nodes.len().max(1) as u32;
                let per_node =
                    in_range("per_node", rule.common.per_node.unwrap_or(1), 1, most.max(1))?;
                let places = nodes.into_iter().flat_map(|node| repeat_n(node, per_node as usize));
                first(places.collect(), rule.common.ranks)?
            }
        };
        distinct_below("node", &first_ranks(&nodes).1, machine.nodes)?;
        Ok(nodes)
    }
}

/// The first rank on each of the nodes that ranks have, and those nodes.
pub(super) fn first_ranks(nodes: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut seen = FxHashSet::default();
    (0..).zip(nodes.iter().copied()).filter(|&(_, node)| seen.insert(node)).unzip()
}

fn first(mut nodes: Vec<u32>, ranks: Option<u32>) -> Result<Vec<u32>, ConfigError> {
    let offered = nodes.len();
    if let Some(ranks) = ranks {
        if !(1..=offered).contains(&(ranks as usize)) {
            let problem = format!("{ranks} is out of range: this placement has room for {offered}");
            return Err(ConfigError::new("ranks", problem, format!("use from 1 to {offered}")));
        }
        nodes.truncate(ranks as usize);
    }
    Ok(nodes)
}

/// The ranks in each of the network's groups of `group_nodes`, if they fill one group after another
/// and all but the last alike.
pub(super) fn group_ranks(nodes: &[u32], group_nodes: u32) -> Option<u32> {
    let runs: Vec<_> = nodes.chunk_by(|a, b| a / group_nodes == b / group_nodes).collect();
    let (size, (last, others)) = (runs.first()?.len(), runs.split_last()?);
    let mut groups: Vec<_> = runs.iter().map(|run| run[0] / group_nodes).collect();
    groups.sort_unstable();
    groups.dedup();
    let are_alike = others.iter().all(|run| run.len() == size) && last.len() <= size;
    (are_alike && groups.len() == runs.len()).then_some(size as u32)
}
