//! A single flow.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::generated::{Generated, full_load, paced};
use super::{Job, JobModel, Machine};
use crate::settings::{Chosen, ConfigError, Load, in_range};
use crate::traffic::{ArrivalsModel, Listed, MessageSize, Pattern, PatternModel};

/// One rank sends to one other.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The sending rank.
    #[serde(default)]
    source: u32,
    /// The receiving rank. By default the last.
    destination: Option<u32>,
    /// What each of the sender's NICs offers: a fraction of its link's rate, or a rate.
    #[serde(default = "full_load")]
    load: Load,
    /// The size of each message: one, a list of equally likely ones, or a distribution.
    #[serde(default)]
    message: MessageSize,
    /// How many each of those NICs sends. By default they go on until the run ends.
    messages: Option<u64>,
    /// When messages are made.
    #[serde(default = "paced")]
    arrivals: Chosen<dyn ArrivalsModel>,
    /// A seed for this job alone, in place of the config's.
    seed: Option<u64>,
}

crate::register!(dyn JobModel, "stream", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let last = machine.nodes - 1;
        let flow = Flow {
            source: in_range("source", self.source, 0, last)?,
            destination: in_range("destination", self.destination.unwrap_or(last), 0, last)?,
        };
        let job = Generated::new(machine, self.seed, &flow, &self.message)?
            .offering(&self.load, &*self.arrivals)?;
        Ok(Box::new(match self.messages {
            Some(messages) => job.limited(messages)?,
            None => job,
        }))
    }
}

struct Flow {
    source: u32,
    destination: u32,
}

impl PatternModel for Flow {
    fn build(&self, machine: &Machine) -> Result<Arc<dyn Pattern>, ConfigError> {
        let mut listed = Listed::silent(machine.nodes);
        listed.set(self.source, [(self.destination, 1.0)])?;
        Ok(Arc::new(listed))
    }
}
