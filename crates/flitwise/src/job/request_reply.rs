//! Endless traffic in which every message is answered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::generated::{Generated, bernoulli, uniform};
use super::{Job, JobModel, Machine};
use crate::settings::{Chosen, ConfigError, Load, Time};
use crate::traffic::{ArrivalsModel, MessageSize, PatternModel};

/// Every NIC sends requests, and answers those that it gets. Replies go ahead of requests, on VCs
/// of their own.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Where requests go.
    #[serde(default = "uniform")]
    pattern: Chosen<dyn PatternModel>,
    /// What each NIC's requests and their replies offer together: a fraction of its link's rate, or
    /// a rate such as `"32 Gb/s"`.
    load: Load,
    /// The size of each request: one, a list of equally likely ones, or a distribution.
    #[serde(default)]
    message: MessageSize,
    /// The size of each reply: one, a distribution, or a list with one for each of the sizes that
    /// `message` lists.
    #[serde(default)]
    reply: MessageSize,
    /// The time from the arrival of a request until its reply is made. By default none.
    service: Option<Time>,
    /// The most requests of a NIC that await their reply. Further ones wait. By default any number.
    outstanding: Option<u32>,
    /// When requests are made.
    #[serde(default = "bernoulli")]
    arrivals: Chosen<dyn ArrivalsModel>,
    /// When it makes no more messages, from the beginning of the run. Those that wait are still sent.
    stop: Option<Time>,
    /// A seed for this job alone, in place of the config's.
    seed: Option<u64>,
}

crate::register!(dyn JobModel, "request_reply", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let job = Generated::new(machine, self.seed, &*self.pattern, &self.message)?
            .answered(Some(&self.reply), self.service.as_ref())?
            .offering(&self.load, &*self.arrivals)?
            .capped(self.outstanding)?
            .until(self.stop.as_ref())?;
        Ok(Box::new(job))
    }

    fn has_replies(&self) -> bool {
        true
    }
}
