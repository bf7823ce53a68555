//! An arbiter.

use flitwise::ConfigError;
use flitwise::arbiter::{Arbiter, ArbiterModel, Contender};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The packet with the fewest flits wins.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ShortestFirst {}

flitwise::register!(dyn ArbiterModel, "shortest_first", ShortestFirst);

impl ArbiterModel for ShortestFirst {
    fn build(&self) -> Result<Box<dyn Arbiter>, ConfigError> {
        Ok(Box::new(*self))
    }
}

impl Arbiter for ShortestFirst {
    fn key(&self, contender: &Contender) -> u64 {
        contender.packet.flits.into()
    }
}
