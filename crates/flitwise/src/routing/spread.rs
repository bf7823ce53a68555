//! Choosing among hops that are equally good.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Query};
use crate::settings::{ConfigError, in_range};

/// How a packet chooses among hops that are equally good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// By its destination alone, which spreads destinations evenly and gives each pair one path.
    Destination,
    /// By a hash of its flow, as ECMP does.
    FlowHash,
    /// At random, packet by packet.
    Spray,
    /// The shortest queue, and any of equal ones.
    Adaptive,
    /// By its job. The jobs, in the order of their names, take the hops in turn, so each can have a
    /// parallel link to itself.
    Job,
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

    /// Whether endpoints of one switch may be reached by different ways.
    pub fn is_by_destination(self) -> bool {
        self.choice == Choice::Destination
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
        match self.pick(query, count, share) {
            Some(chosen) => candidates.push(hop(chosen)),
            None => {
                let weighed = |hop: Candidate| Candidate { weight: query.queue(&hop), ..hop };
                candidates.extend((0..count).map(hop).map(weighed));
            }
        }
    }

    /// The same for hops that have been added already, from the place `first` on.
    pub(super) fn narrow(
        self,
        query: &mut Query,
        share: u32,
        candidates: &mut Vec<Candidate>,
        first: usize,
    ) {
        let hops = &mut candidates[first..];
        match self.pick(query, hops.len() as u32, share) {
            Some(chosen) => {
                hops[0] = hops[chosen as usize];
                candidates.truncate(first + 1);
            }
            None => hops.iter_mut().for_each(|hop| hop.weight = query.queue(hop)),
        }
    }

    /// None if queues decide.
    #[inline(always)]
    fn pick(self, query: &mut Query, count: u32, share: u32) -> Option<u32> {
        match self.choice {
            Choice::Destination => Some(share % count),
            Choice::FlowHash => Some(query.hashed(count, self.flows)),
            Choice::Job => Some(query.by_job(count)),
            Choice::Spray => Some(query.random(count)),
            Choice::Adaptive => (count == 1).then_some(0),
        }
    }
}
