//! A fixed amount of work, sent as fast as it completes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::generated::{Generated, uniform};
use super::{Job, JobModel, Machine};
use crate::settings::{Chosen, ConfigError, Time};
use crate::traffic::{MessageSize, PatternModel};

/// Every NIC issues so many messages, one in each cycle in which it may.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// How many each NIC issues in a round.
    messages: u64,
    /// The most messages of a NIC that are not complete: that await their reply, or without replies
    /// their delivery. By default any number.
    outstanding: Option<u32>,
    /// How often it does so. A round begins when the one before is complete everywhere. By default 1.
    rounds: Option<u64>,
    /// Where messages go.
    #[serde(default = "uniform")]
    pattern: Chosen<dyn PatternModel>,
    /// The size of each message: one, a list of equally likely ones, or a distribution.
    #[serde(default)]
    message: MessageSize,
    /// If set, each message is a request, and this is the size of its reply: one, a
    /// distribution, or a list with one for each of the sizes that `message` lists.
    reply: Option<MessageSize>,
    /// The time from the arrival of a request until its reply is made. By default none.
    service: Option<Time>,
    /// Whether the replies that a NIC sends count among its `messages`, as they do in BookSim.
    #[serde(default)]
    count_replies: bool,
    /// A seed for this job alone, in place of the config's.
    seed: Option<u64>,
}

crate::register!(dyn JobModel, "batch", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let job = Generated::new(machine, self.seed, &*self.pattern, &self.message)?
            .answered(self.reply.as_ref(), self.service.as_ref())?
            .capped(self.outstanding)?
            .limited(self.messages)?
            .repeated(self.rounds.unwrap_or(1), self.count_replies)?;
        Ok(Box::new(job))
    }

    fn has_replies(&self) -> bool {
        self.reply.is_some()
    }
}
