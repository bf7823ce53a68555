//! Endless synthetic traffic.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::generated::{Generated, bernoulli, uniform};
use super::{Job, JobModel, Machine};
use crate::settings::{Chosen, ConfigError, Load, Time};
use crate::traffic::{ArrivalsModel, MessageSize, PatternModel};

/// Every NIC sends messages by a pattern and an arrival process, until the job stops or the run
/// ends. SuperSim calls this a blast.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Where messages go.
    #[serde(default = "uniform")]
    pattern: Chosen<dyn PatternModel>,
    /// What each NIC offers: a fraction of its link's rate, or a rate such as `"32 Gb/s"`.
    load: Load,
    /// The size of each message: one, a list of equally likely ones, or a distribution.
    #[serde(default)]
    message: MessageSize,
    /// When messages are made.
    #[serde(default = "bernoulli")]
    arrivals: Chosen<dyn ArrivalsModel>,
    /// When it makes no more messages, from the beginning of the run. Those that wait are still sent.
    stop: Option<Time>,
    /// A seed for this job alone, in place of the config's.
    seed: Option<u64>,
}

crate::register!(dyn JobModel, "synthetic", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let job = Generated::new(machine, self.seed, &*self.pattern, &self.message)?;
        Ok(Box::new(job.offering(&self.load, &*self.arrivals)?.until(self.stop.as_ref())?))
    }
}
