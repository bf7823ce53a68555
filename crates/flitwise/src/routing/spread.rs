//! Choosing among hops that are equally good.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Query};
use crate::config::{ConfigError, in_range};

/// How a packet chooses among hops that are equally good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// By its destination alone, which spreads destinations evenly and keeps packets in order.
    Destination,
    /// By a hash of its flow, as ECMP does.
    FlowHash,
    /// At random, packet by packet.
    Spray,
    /// The shortest queue, and any of equal ones.
    Adaptive,
}

/// A [`Choice`], checked. A routing that uses one passes on [`is_adaptive`](Self::is_adaptive), as
/// its own and as [`draws_ties`](super::Routing::draws_ties).
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    choice: Choice,
    flows: u32,
}

impl Spread {
    /// From a routing's settings `choice` and `flows`, the flows of each pair of endpoints.
    pub fn new(choice: Choice, flows: Option<u32>) -> Result<Self, ConfigError> {
        if flows.is_some() && choice != Choice::FlowHash {
            let problem = "only flow hashing knows flows, so this key would be ignored";
            return Err(ConfigError::new(
                "flows",
                problem,
                "remove it, or set choice = \"flow_hash\"",
            ));
        }
        Ok(Self { choice, flows: in_range("flows", flows.unwrap_or(1), 1, 1 << 20)? })
    }

    /// Whether it reads queues.
    pub fn is_adaptive(self) -> bool {
        self.choice == Choice::Adaptive
    }

    /// Adds those of `count` hops that the packet may take. `share` is a number that follows from
    /// the destination, and that the destinations beyond these hops take evenly.
    #[inline(always)]
    pub fn offer(
        self,
        query: &mut Query,
        (count, share): (u32, u32),
        hop: impl Fn(u32) -> Candidate,
        candidates: &mut Vec<Candidate>,
    ) {
        let chosen = match self.choice {
            Choice::Destination => share % count,
            Choice::FlowHash => query.hashed(count, self.flows),
            Choice::Spray => query.random(count),
            Choice::Adaptive if count == 1 => 0,
            Choice::Adaptive => {
                let weighed = |hop: Candidate| Candidate { weight: query.queue(&hop), ..hop };
                return candidates.extend((0..count).map(hop).map(weighed));
            }
        };
        candidates.push(hop(chosen));
    }
}
