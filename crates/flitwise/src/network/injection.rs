//! How endpoints queue their messages, and put them on their links.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How an endpoint queues its messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QueueOrder {
    /// A queue for each destination and traffic class. The queues take turns, one packet each.
    PerDestination,
    /// One queue: each message waits for all before it.
    Single,
    /// A queue for each job. Those of the highest priority take turns, one message each.
    PerJob,
    /// None: a source with a load stands still until its message can be sent, and never makes up
    /// for that time. Other jobs have one queue.
    None,
}

/// Which of its link's VCs a packet takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Injection {
    /// The next that has room.
    InTurn,
    /// Each serves an equal range of destinations.
    ByDestination,
}
