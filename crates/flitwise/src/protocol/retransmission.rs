//! The table `network.retransmission`, as written and as checked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Timeout;
use crate::settings::Time;

/// When packets are sent again, by their source or from the stash of its switch.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RetransmissionConfig {
    /// How long an acknowledgement is awaited. For one packet it doubles with each time-out, up to
    /// eightfold. By default four times the slowest recent round trip; or for ever, if no error
    /// gets past the links' retries.
    pub timeout: Option<Time>,
    /// How often in a row a harmed packet is sent again, from end to end or on one link. Beyond that
    /// the run ends as `stuck`.
    pub retry_limit: u16,
}

impl Default for RetransmissionConfig {
    fn default() -> Self {
        Self { timeout: None, retry_limit: 100 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Retransmission {
    /// Whether anybody holds copies.
    pub(crate) is_on: bool,
    pub(crate) timeout: Timeout,
    pub(crate) retry_limit: u16,
}
