//! The job of a simulator that embeds this one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Job, JobModel, Machine};
use crate::job::ProgramJob;
use crate::program::{Program, ProgramModel};
use crate::settings::ConfigError;

/// Its messages are sent while the run goes on, from Python or Rust, by whoever advances it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn JobModel, "external", Settings);

impl ProgramModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        Ok(Program::external(machine.nodes))
    }
}

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        ProgramJob::new(Self {}).build(machine)
    }
}
