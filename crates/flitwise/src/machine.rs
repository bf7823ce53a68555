//! What jobs, programs and patterns may know of the machine. [`job`](crate::job) exports it.

use std::sync::Arc;

use flitwise_engine::Seed;

use crate::node::{NicChoice, SoftwareStack};
use crate::qos::TrafficClasses;
use crate::units::Units;

/// What a job may know of the machine: the nodes of its placement, numbered as its ranks are.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The number of nodes. One that a program's placement gives several ranks counts for each.
    pub nodes: u32,
    /// NICs in each node.
    pub nics: u32,
    /// Nodes in each group, if they fill the topology's groups in turn. The last may have fewer.
    pub group_nodes: Option<u32>,
    /// The sides of the topology, if it is a grid and the nodes fill it evenly.
    pub shape: Option<Arc<[u32]>>,
    /// Sizes and times.
    pub units: Units,
    /// The traffic classes, for messages that name one.
    pub classes: Arc<TrafficClasses>,
    /// The software under a program that names none.
    pub stack: Option<SoftwareStack>,
    /// The choice of NIC of a program that names none.
    pub nic: Option<NicChoice>,
    /// The job's own seed.
    pub seed: Seed,
}

impl Machine {
    /// So many nodes with one NIC each, in no order and without software or classes.
    pub fn new(nodes: u32, units: Units, seed: Seed) -> Self {
        let (group_nodes, shape, classes, stack, nic) = Default::default();
        Self { nodes, nics: 1, group_nodes, shape, units, classes, stack, nic, seed }
    }
}

/// What a rank takes part in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    /// Loads are averaged over the ranks that send.
    pub sends: bool,
    /// The fairness of what is accepted is that among the ranks that receive.
    pub receives: bool,
}

impl Role {
    /// It sends and receives.
    pub const BOTH: Self = Self { sends: true, receives: true };
}
