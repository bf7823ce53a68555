//! Arbitration by lot.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arbiter, ArbiterModel, Contender};
use crate::settings::ConfigError;

/// Each requester is as likely to win as any other.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Random {}

crate::register!(dyn ArbiterModel, "random", Random);

impl ArbiterModel for Random {
    fn build(&self) -> Result<Box<dyn Arbiter>, ConfigError> {
        Ok(Box::new(*self))
    }
}

impl Arbiter for Random {
    fn key(&self, contender: &Contender) -> u64 {
        contender.random()
    }
}
