//! Skeletons as jobs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JobModel, Machine, ProgramJob};
use crate::program::{Program, ProgramModel, SkeletonModel, skeleton};
use crate::settings::{Chosen, ConfigError};

/// Imitates the communication of an application or a benchmark. It is not the application, and its
/// results say so.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// What it imitates.
    of: Chosen<dyn SkeletonModel>,
}

crate::register!(dyn JobModel, "skeleton", ProgramJob<Settings>);

impl ProgramModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        skeleton(&self.of, machine).map_err(|error| error.within("of"))
    }
}
