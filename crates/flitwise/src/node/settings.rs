//! The table `network.node`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SoftwareStack;
use crate::settings::{Rate, Time};

/// The hosts that own the NICs.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NodeConfig {
    /// NICs in each node, which takes that many consecutive endpoints.
    pub endpoints: u32,
    /// The time that a program's message takes between two ranks of a node, besides its copying.
    /// News takes as long between a rank and a NIC on another switch, and for a trace's trigger.
    pub latency: Time,
    /// How fast a rank copies such a message.
    pub rate: Rate,
    /// The software under programs that name none. By default none.
    pub stack: Option<SoftwareStack>,
    /// Which NIC their messages take, unless their job says. By default `in_turn`.
    pub nic: Option<NicChoice>,
}

impl Default for NodeConfig {
    fn default() -> Self {
        let (latency, rate) = (Time::literal("100 ns"), Rate::literal("50 GB/s"));
        Self { endpoints: 1, latency, rate, stack: None, nic: None }
    }
}

/// Which of its node's NICs a message takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NicChoice {
    /// Each of a rank's messages takes the next, at both ends.
    InTurn,
    /// The ranks of a node are dealt out among its NICs, and each sends and receives by its own.
    ByRank,
    /// The one that the receiving rank has under `by_rank`, at both ends.
    ByDestination,
}
