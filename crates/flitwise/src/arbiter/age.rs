//! Oldest first (Abts and Weisser, 2007).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arbiter, ArbiterModel, Contender};
use crate::settings::ConfigError;

/// The oldest packet wins, so sources get equal shares however far away they are.
#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Age {
    /// When a packet's age starts.
    since: Birth,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Birth {
    /// When its message was ready, so the wait at the source counts.
    #[default]
    Creation,
    /// When it left its source.
    Injection,
}

crate::register!(dyn ArbiterModel, "age", Age);

impl ArbiterModel for Age {
    fn build(&self) -> Result<Box<dyn Arbiter>, ConfigError> {
        Ok(Box::new(*self))
    }
}

impl Arbiter for Age {
    fn key(&self, contender: &Contender) -> u64 {
        match self.since {
            Birth::Creation => contender.packet.created.0,
            Birth::Injection => contender.packet.injected.0,
        }
    }
}
