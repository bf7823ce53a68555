//! Ranks in chosen groups of the topology.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PlacementModel;
use crate::machine::Machine;
use crate::settings::{ConfigError, distinct_below, in_range};

/// The first nodes of some of the topology's groups.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The groups, in the order in which ranks take them. By default all.
    groups: Option<Vec<u32>>,
    /// The most nodes of each. By default all.
    per_group: Option<u32>,
    /// Whether consecutive ranks go to the groups in turn, in place of filling one after the other.
    in_turn: bool,
}

crate::register!(dyn PlacementModel, "by_group", Settings);

impl PlacementModel for Settings {
    fn order(&self, free: Vec<u32>, machine: &Machine) -> Result<Vec<u32>, ConfigError> {
        let Some(size) = machine.group_nodes else {
            let problem = "this topology has no groups of whole nodes";
            return Err(ConfigError::new("kind", problem, "use `linear`, `interleaved` or a list"));
        };
        let count = machine.nodes.div_ceil(size);
        let groups = self.groups.clone().unwrap_or_else(|| (0..count).collect());
        distinct_below("group", &groups, count).map_err(|error| error.within("groups"))?;
        let most = in_range("per_group", self.per_group.unwrap_or(size), 1, size)?;
        let of_group = |&group: &u32| {
            let first = free.partition_point(|node| node / size < group);
            (0..most).zip(free[first..].iter().take_while(move |&node| node / size == group))
        };
        let mut nodes: Vec<_> = groups.iter().flat_map(of_group).collect();
        if self.in_turn {
            nodes.sort_by_key(|&(nth, _)| nth);
        }
        Ok(nodes.into_iter().map(|(_, &node)| node).collect())
    }
}
