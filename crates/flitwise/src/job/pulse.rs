//! A burst that disturbs a warm network.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::generated::{Generated, full_load, paced, uniform};
use super::{Job, JobModel, Machine};
use crate::settings::{Chosen, ConfigError, Load, Time};
use crate::traffic::{ArrivalsModel, MessageSize, PatternModel};

/// Every NIC sends so many messages, from when the run begins to measure. The job's `start`
/// counts from then.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// How many each NIC sends.
    messages: u64,
    /// Where messages go.
    #[serde(default = "uniform")]
    pattern: Chosen<dyn PatternModel>,
    /// What each NIC offers meanwhile: a fraction of its link's rate, or a rate.
    #[serde(default = "full_load")]
    load: Load,
    /// The size of each message: one, a list of equally likely ones, or a distribution.
    #[serde(default)]
    message: MessageSize,
    /// If set, each message is a request, and this is the size of its reply: one, a
    /// distribution, or a list with one for each of the sizes that `message` lists.
    reply: Option<MessageSize>,
    /// The time from the arrival of a request until its reply is made. By default none.
    service: Option<Time>,
    /// When messages are made.
    #[serde(default = "paced")]
    arrivals: Chosen<dyn ArrivalsModel>,
    /// A seed for this job alone, in place of the config's.
    seed: Option<u64>,
}

crate::register!(dyn JobModel, "pulse", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let job = Generated::new(machine, self.seed, &*self.pattern, &self.message)?
            .answered(self.reply.as_ref(), self.service.as_ref())?
            .offering(&self.load, &*self.arrivals)?
            .limited(self.messages)?;
        Ok(Box::new(job.awaiting_window()))
    }

    fn has_replies(&self) -> bool {
        self.reply.is_some()
    }
}
