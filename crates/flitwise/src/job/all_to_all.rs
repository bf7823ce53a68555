//! A message between every pair of ranks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::generated::Generated;
use super::{Job, JobModel, Machine};
use crate::settings::{ConfigError, Time};
use crate::traffic::{MessageSize, Scan};

/// Every NIC sends one message to every other rank, in an order of its rank's own.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// How often it does so. A round begins when the one before is complete everywhere. By default 1.
    rounds: Option<u64>,
    /// The size of each message: one, a list of equally likely ones, or a distribution.
    #[serde(default)]
    message: MessageSize,
    /// If set, each message is a request, and this is the size of its reply: one, a
    /// distribution, or a list with one for each of the sizes that `message` lists.
    reply: Option<MessageSize>,
    /// The time from the arrival of a request until its reply is made. By default none.
    service: Option<Time>,
    /// A seed for this job alone, in place of the config's.
    seed: Option<u64>,
}

crate::register!(dyn JobModel, "all_to_all", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let job = Generated::new(machine, self.seed, &Scan::shuffled(), &self.message)?
            .answered(self.reply.as_ref(), self.service.as_ref())?
            .limited((machine.nodes - 1).into())?
            .repeated(self.rounds.unwrap_or(1), false)?;
        Ok(Box::new(job))
    }

    fn has_replies(&self) -> bool {
        self.reply.is_some()
    }
}
