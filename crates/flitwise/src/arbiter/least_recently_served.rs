//! The matrix arbiter (Dally and Towles, section 18.5).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arbiter, ArbiterModel, Contender};
use crate::settings::ConfigError;

/// The requester whose last win lies furthest back wins.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LeastRecentlyServed {}

crate::register!(dyn ArbiterModel, "least_recently_served", LeastRecentlyServed);

impl ArbiterModel for LeastRecentlyServed {
    fn build(&self) -> Result<Box<dyn Arbiter>, ConfigError> {
        Ok(Box::new(*self))
    }
}

impl Arbiter for LeastRecentlyServed {
    fn key(&self, contender: &Contender) -> u64 {
        contender.note
    }

    fn note(&self, winner: &Contender) -> Option<u64> {
        // Zero is for those that have never won.
        Some(winner.now.0 + 1)
    }
}
