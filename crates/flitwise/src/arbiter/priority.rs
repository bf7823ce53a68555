//! Arbitration between jobs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arbiter, ArbiterModel, Contender};
use crate::settings::ConfigError;

/// The packet whose job has the highest `priority` wins. Lower ones can starve.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Priority {}

crate::register!(dyn ArbiterModel, "priority", Priority);

impl ArbiterModel for Priority {
    fn build(&self) -> Result<Box<dyn Arbiter>, ConfigError> {
        Ok(Box::new(*self))
    }
}

impl Arbiter for Priority {
    fn key(&self, contender: &Contender) -> u64 {
        u64::MAX - 1 - u64::from(contender.network.priority_of(contender.packet))
    }
}
