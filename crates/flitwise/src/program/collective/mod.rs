//! Collectives, and the algorithms that turn them into messages.

mod choice;
mod phase;
#[cfg(test)]
mod proof;
mod schedule;

use std::fmt::{self, Display};
use std::sync::Arc;

pub(crate) use schedule::{Exchange, Schedule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Group;
use crate::ids::TrafficClass;

/// What a collective does.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// No rank goes on before all have come. It has no size.
    Barrier,
    /// The root's data goes to all. Its size is that of the data.
    Broadcast,
    /// The root gets the sum of all ranks' vectors. Its size is that of a vector.
    Reduce,
    /// All get that sum. Its size is that of a vector.
    AllReduce,
    /// Each gets a part of that sum. Its size is that of a whole vector.
    ReduceScatter,
    /// Each gets the sum of the vectors up to its own. Its size is that of a vector.
    Scan,
    /// All get a block from each. Its size is that of one block.
    AllGather,
    /// Each gets another block from each. Its size is that of one block.
    AllToAll,
    /// The root gets a block from each. Its size is that of one block.
    Gather,
    /// Each gets another block from the root. Its size is that of one block.
    Scatter,
}

/// How a collective becomes messages.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// Blocks go from neighbour to neighbour.
    Ring,
    /// A binomial tree.
    Tree,
    /// Partners exchange at distances that double.
    RecursiveDoubling,
    /// A reduce-scatter by recursive halving, and then whatever gathers the parts.
    Rabenseifner,
    /// Shifts by distances that double. For a barrier, this is dissemination.
    Bruck,
    /// One partner after the other.
    Pairwise,
    /// Straight to or from each peer; in an all-to-all, 32 at a time.
    Linear,
    /// Switches combine the contributions in their stashes.
    InNetwork,
}

/// The size of a collective.
#[derive(Clone, Debug)]
pub enum Sizes {
    /// The bytes that its [`Operation`] describes.
    Alike(u64),
    /// The bytes of each member's block, by position. Only a root needs to know those of others.
    Blocks(Arc<[u64]>),
    /// In an all-to-all, the bytes that this rank sends to each member, and receives from each.
    Exchanged(Arc<[u64]>, Arc<[u64]>),
}

/// A collective, as one of its ranks sees it.
#[derive(Clone, Debug)]
pub struct Collective {
    /// What it does.
    pub operation: Operation,
    /// Who takes part.
    pub group: Group,
    /// Its size.
    pub sizes: Sizes,
    /// The root's position in the group.
    pub root: u32,
    /// Its algorithm, unless the config names one. By default it follows from the size.
    pub algorithm: Option<Algorithm>,
    /// The class of its messages, unless the config names one. By default its job's.
    pub class: Option<TrafficClass>,
}

impl Collective {
    /// One whose root, if it has one, is the group's first member.
    pub fn new(operation: Operation, group: Group, bytes: u64) -> Self {
        Self::of_sizes(operation, group, Sizes::Alike(bytes))
    }

    /// The same with any sizes.
    pub fn of_sizes(operation: Operation, group: Group, sizes: Sizes) -> Self {
        Self { operation, group, sizes, root: 0, algorithm: None, class: None }
    }

    /// The bytes of all its blocks together, which its bandwidth is reckoned from.
    pub(crate) fn buffer_bytes(&self) -> u64 {
        match &self.sizes {
            _ if self.operation == Operation::Barrier => 0,
            Sizes::Alike(bytes) if self.operation.has_blocks() => {
                bytes.saturating_mul(self.group.size().into())
            }
            Sizes::Alike(bytes) => *bytes,
            Sizes::Blocks(blocks) | Sizes::Exchanged(blocks, _) => {
                blocks.iter().fold(0, |sum, &bytes| sum.saturating_add(bytes))
            }
        }
    }
}

impl Operation {
    /// Whether its size is that of one rank's block.
    fn has_blocks(self) -> bool {
        matches!(self, Self::AllGather | Self::AllToAll | Self::Gather | Self::Scatter)
    }

    /// Turns algorithm bandwidth into bus bandwidth, as NCCL's tests do.
    pub(crate) fn bus_factor(self, ranks: u32) -> f64 {
        let others = f64::from(ranks - 1) / f64::from(ranks);
        match self {
            Self::AllReduce => 2.0 * others,
            Self::Barrier | Self::Broadcast | Self::Reduce | Self::Scan => 1.0,
            _ => others,
        }
    }
}

fn write_name(value: &impl Serialize, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    out.write_str(serde_json::json!(value).as_str().unwrap_or_default())
}

impl Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, out)
    }
}

impl Display for Algorithm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, out)
    }
}
